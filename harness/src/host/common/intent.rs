//! What a hook evidently meant by its output, to compare with what its host made of it.

use super::reply::Reply;
use crate::host::{Effect, Outcome};
use crate::model::{Ending, Output};

const DIALECT_KEYS: [&str; 5] =
    ["\"hookSpecificOutput\"", "\"additionalContext\"", "\"decision\"", "\"message\"", "\"systemMessage\""];

/// Whether `stdout` holds text for the model or asks for a block, in any host's dialect.
pub fn says_something(stdout: &str) -> bool {
    let Some(reply) = Reply::parse(stdout) else { return !stdout.trim().is_empty() };
    let text = ["additionalContext", "additional_context", "message"]
        .iter()
        .any(|key| reply.text(key).or(reply.specific_text(key)).is_some());
    text || reply.denies() || matches!(reply.decision(), Some("block" | "deny"))
}

/// How the output was lost on its way to the model, if it was.
pub fn lost_output(output: &Output, outcome: &Outcome) -> Option<String> {
    let printed = output.stdout.trim();
    let loss = match &outcome.effect {
        _ if outcome.misread.is_some() => return outcome.misread.clone(),
        Effect::Nothing if output.ending == Ending::Exit(0) && says_something(printed) => {
            "the host ignores this output on this event"
        }
        Effect::Context(text) if text.trim() == printed && is_dialect_json(printed) => {
            "the host shows this output to the model as raw JSON"
        }
        _ => return None,
    };
    Some(loss.to_owned())
}

fn is_dialect_json(printed: &str) -> bool {
    let printed = printed.trim_start_matches('\u{feff}');
    let dialect_line = |line: &str| line.starts_with('{') && DIALECT_KEYS.iter().any(|key| line.contains(key));
    Reply::parse(printed).is_some() || printed.starts_with("{\"") || printed.lines().any(dialect_line)
}
