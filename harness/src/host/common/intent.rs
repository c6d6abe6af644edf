//! The detection of hook output that was meant for the model but did not reach it.

use super::reply::Reply;
use crate::host::{Effect, Outcome};
use crate::model::{Ending, Output};

const REPLY_KEYS: [&str; 5] =
    ["\"hookSpecificOutput\"", "\"additionalContext\"", "\"decision\"", "\"message\"", "\"systemMessage\""];

/// Whether `stdout` holds text for the model or asks for a block, in the format of any host.
pub fn says_something(stdout: &str) -> bool {
    let Some(reply) = Reply::parse(stdout) else { return !stdout.trim().is_empty() };
    let text = ["additionalContext", "additional_context", "message"]
        .iter()
        .any(|key| reply.text(key).or(reply.specific_text(key)).is_some());
    text || reply.denies() || matches!(reply.decision(), Some("block" | "deny"))
}

/// Explains how the output was lost before it reached the model. Returns `None` if nothing was lost.
pub fn lost_output(output: &Output, outcome: &Outcome) -> Option<String> {
    if outcome.misread.is_some() {
        return outcome.misread.clone();
    }
    let printed = output.stdout.trim();
    let loss = match &outcome.effect {
        Effect::Nothing if output.ending == Ending::Exit(0) && says_something(printed) => {
            "the host ignores this output on this event"
        }
        Effect::Context(text) if text.trim() == printed && looks_like_json_reply(printed) => {
            "the host shows this output to the model as raw JSON"
        }
        _ => return None,
    };
    Some(loss.to_owned())
}

fn looks_like_json_reply(printed: &str) -> bool {
    let printed = printed.trim_start_matches('\u{feff}');
    let is_reply_line = |line: &str| line.starts_with('{') && REPLY_KEYS.iter().any(|key| line.contains(key));
    Reply::parse(printed).is_some() || printed.starts_with("{\"") || printed.lines().any(is_reply_line)
}
