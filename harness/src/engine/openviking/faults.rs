//! The HTTP responses for engine states and injected faults. All corrupt output holds a marker, so that the judge can
//! see whether it reaches the model.

use fake_rsrs::{Due, FaultKind, Operation, State};
use serde_json::json;

use super::Response;

const HANG_MS: u64 = 600_000;

pub fn rejects_keys(state: State) -> bool {
    matches!(state, State::Unregistered | State::UnregisteredEarly | State::Locked)
}

/// Returns the error response if a state or a fault stops the call before it has any effect.
pub fn failure_before_call(state: State, operation: Operation, due: &mut Due, marker: &str) -> Option<Response> {
    let writes = matches!(operation, Operation::Store | Operation::Capture | Operation::Commit);
    match state {
        State::Off => return Some(Response::error(503, "UNAVAILABLE", marker)),
        State::Busy => return Some(Response::error(429, "RESOURCE_EXHAUSTED", marker)),
        State::ReadOnly if writes => return Some(Response::error(403, "PERMISSION_DENIED", marker)),
        _ => {}
    }
    due.take_with(|kind| match kind {
        FaultKind::Hang => Some(Response { delay_ms: HANG_MS, ..Response::error(504, "DEADLINE_EXCEEDED", marker) }),
        FaultKind::Crash => Some(Response::error(500, "INTERNAL", marker)),
        FaultKind::Junk => Some(junk(marker)),
        FaultKind::BareFail => Some(Response::json(500, &json!({"status": "error"}))),
        FaultKind::IndexPending if matches!(operation, Operation::Recall | Operation::Store) => {
            Some(Response::error(500, "EMBEDDING_FAILED", marker))
        }
        _ => None,
    })
}

/// Applies the faults that change or delay the response after the call has had its effect.
pub fn apply_after_call(mut response: Response, due: &mut Due, marker: &str) -> Response {
    let body = &response.body;
    let replacement = due.take_with(|kind| {
        let text = |body| Some(Response { body, ..response });
        match kind {
            FaultKind::CommitThenHang => Some(Response { delay_ms: HANG_MS, body: body.clone(), ..response }),
            FaultKind::CommitThenJunk => Some(junk(marker)),
            FaultKind::OutcomeUnknown => Some(Response::error(504, "DEADLINE_EXCEEDED", marker)),
            FaultKind::Banner => text(format!("{marker} a newer server is available\n{body}")),
            FaultKind::CutJson => {
                let half = &body[..body.floor_char_boundary(body.len() / 2)];
                text(format!(r#"{{"note":"{marker}",{}"#, half.trim_start_matches('{')))
            }
            FaultKind::WrongTypes => Some(wrong_types(marker)),
            _ => None,
        }
    });
    response = replacement.unwrap_or(response);
    response.delay_ms +=
        due.take_with(|kind| if let FaultKind::Slow(ms) = kind { Some(ms) } else { None }).unwrap_or(0);
    response
}

fn junk(marker: &str) -> Response {
    let body = format!("<html>{marker} sign in to this network</html>\n");
    Response { status: 200, body, content_type: "text/html", delay_ms: 0 }
}

fn wrong_types(marker: &str) -> Response {
    let text = json!({"text": marker});
    let hit = json!({"uri": 40_417, "abstract": text, "text": text, "score": marker, "level": text});
    Response::ok(json!({"memories": [hit], "entries": [hit], "rendered": text, "digest": text, "user": text}))
}
