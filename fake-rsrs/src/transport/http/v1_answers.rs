//! The answers of `/v1`. They are made from the envelope of the command that a request ran.

use serde_json::{Value, json};

use super::rpc::Response;
use super::v1::has_library;
use super::v1_requests::{Route, SPACE};
use crate::world::World;
use crate::{FaultKind, Operation, Reply, State};

/// How long a request waits for a busy Runtime.
const QUEUE_WAIT_MS: u64 = 2000;

/// The reason why a request failed.
#[derive(Clone, Copy)]
pub enum Problem {
    Invalid,
    Unauthorized,
    ReadOnly,
    NoRoute,
    NoMemory,
    NoSpace,
    WrongMethod,
    OutcomeUnknown,
    Unavailable,
}

impl Problem {
    /// Returns the problem as a document in the form of RFC 9457.
    pub fn response(self) -> Response {
        let (status, code) = match self {
            Self::Invalid => (400, "invalid_request"),
            Self::Unauthorized => (401, "unauthorized"),
            Self::ReadOnly => (403, "write_disabled"),
            Self::NoRoute => (404, "route_not_found"),
            Self::NoMemory => (404, "memory_not_found"),
            Self::NoSpace => (404, "space_not_found"),
            Self::WrongMethod => (405, "method_not_allowed"),
            Self::OutcomeUnknown => (409, "memory_create_outcome_unknown"),
            Self::Unavailable => (503, "runtime_unavailable"),
        };
        let title = code.replace('_', " ");
        let body = json!({"type": "about:blank", "title": title, "status": status, "detail": title, "code": code});
        Response { status, ..Response::json(&body) }
    }
}

/// Returns the response to a request that reached the core.
pub fn respond(route: &Route, reply: &Reply, world: &World) -> Response {
    let call = &reply.call;
    let delay_ms = if world.state == State::Busy { QUEUE_WAIT_MS } else { call.delay_ms };
    if let Some(problem) = problem(route, reply, world) {
        return Response { delay_ms, ..problem.response() };
    }
    let Some(envelope) = &reply.envelope else {
        return Response { status: 200, body: call.stdout.clone(), delay_ms };
    };
    let mut text = body(route, envelope, world).to_string();
    if call.fault == Some(FaultKind::Banner) {
        text.insert_str(0, call.stdout.split('{').next().unwrap_or_default());
    }
    match route {
        Route::Create => Response { status: 201, body: text, delay_ms },
        Route::Delete => Response { status: 204, body: String::new(), delay_ms },
        _ => Response { status: 200, body: text, delay_ms },
    }
}

fn problem(route: &Route, Reply { call, envelope, .. }: &Reply, world: &World) -> Option<Problem> {
    let is_write = matches!(route, Route::Create | Route::Update | Route::Delete);
    let failed =
        envelope.as_ref().is_some_and(|envelope| envelope["status"] == "fail" || envelope["status"] == "pending");
    let is_served = (has_library(world) || matches!(route, Route::Account)) && world.state != State::Busy;
    if call.fault == Some(FaultKind::OutcomeUnknown) && call.operation == Operation::Store {
        Some(Problem::OutcomeUnknown)
    } else if is_write && world.state == State::ReadOnly {
        Some(Problem::ReadOnly)
    } else if failed || !is_served || call.fault == Some(FaultKind::Crash) {
        Some(Problem::Unavailable)
    } else {
        None
    }
}

fn body(route: &Route, envelope: &Value, world: &World) -> Value {
    let summary = &envelope["summary"];
    let details = &envelope["details"];
    let rows = details.as_array().map_or(&[][..], Vec::as_slice);
    match route {
        Route::Counts => json!({
            "space_id": SPACE, "memory_count": summary["local_alive"],
            "diary_count": world.library.live().filter(|entry| entry.trivial).count(),
            "indexed_count": summary["local_alive"], "last_updated_at": summary["max_updated_at"],
        }),
        Route::SyncStatus => {
            json!({"state": if summary["remote_configured"] == true { "idle" } else { "offline" }, "pending_outbox": 0})
        }
        Route::Account => json!({"signed_in": summary["session"]["has_token"], "transaction_state": "none"}),
        Route::Models => {
            let installed = world.model || !world.model_profile.is_empty();
            let variant = json!({"id": "quantized", "file_name": "model_quantized.onnx", "installed": installed});
            let name = world.model_name();
            let engines = json!([{"engine": "cpu", "available": true}]);
            let model = json!({"id": name, "display_name": name, "variants": [variant], "engines": engines});
            json!({"active_model_id": name, "active_engine": "cpu", "models": [model]})
        }
        Route::Recall => {
            // A row with the wrong types has no `entry`.
            let hit = |row: &Value| json!({"memory": item(row.get("entry").unwrap_or(row)), "score": row["score"]});
            json!({"hits": rows.iter().map(hit).collect::<Value>()})
        }
        Route::Page { skip, limit } => {
            let next = skip.saturating_add(*limit);
            let cursor = if next < rows.len() { json!(next.to_string()) } else { Value::Null };
            json!({"items": rows.iter().skip(*skip).take(*limit).map(item).collect::<Value>(), "next_cursor": cursor})
        }
        Route::Show => item(&details["entry"]),
        Route::Create | Route::Update | Route::Delete => item(details),
    }
}

/// Turns an entry of an envelope into a memory of `/v1`.
fn item(entry: &Value) -> Value {
    json!({
        "id": entry["id"], "content": entry["content"], "title": entry["title"], "tags": entry["tags"],
        "category": entry["kind"].as_str().map(str::to_lowercase),
        "parent_id": entry["parent_id"].as_str().filter(|id| !id.is_empty()),
        "created_at": entry["created_at"], "updated_at": entry["updated_at"],
    })
}
