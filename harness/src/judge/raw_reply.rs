//! A hook's JSON reply that reached the model as text, because the host did not act on it.

use serde_json::{Deserializer, Map, Value};

use super::check_result::CheckResult;
use crate::model::{Event, Source, StepRecord};
use crate::text::quote;

/// The keys by which a reply to a host differs from JSON that is meant for the model, such as a list of hits.
const REPLY_KEYS: [&str; 7] = [
    "hookSpecificOutput",
    "additionalContext",
    "additional_context",
    "systemMessage",
    "suppressOutput",
    "continue",
    "hookEventName",
];

/// Returns a violation of `hook.output-understood` if the model got such a reply in this step.
pub fn seen_in(record: &StepRecord) -> Option<CheckResult> {
    let from_hooks = record.observed.seen.iter().filter(|seen| seen.source != Source::Manifest);
    for seen in from_hooks {
        if holds_reply(&seen.text) {
            let message = format!("the model got a hook's JSON as text: {}", quote(seen.text.trim()));
            let event = match seen.source {
                Source::Start => Event::Start,
                Source::Tool => Event::Tool,
                Source::Reminder => Event::Stop,
                _ => Event::Prompt,
            };
            return Some(CheckResult::wrong(message, "the hook's text, whole and without its JSON").on(event));
        }
    }
    None
}

/// Whether `text` is an empty object, or a line of it starts a reply. A host may join the outputs of several hooks.
fn holds_reply(text: &str) -> bool {
    let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
    for rest in line_starts.map(|at| &text[at..]).filter(|rest| rest.starts_with('{')) {
        let Some(Ok(object)) = Deserializer::from_str(rest).into_iter::<Map<String, Value>>().next() else { continue };
        let decides =
            matches!(object.get("decision").and_then(Value::as_str), Some("block" | "approve" | "allow" | "deny"));
        if decides || REPLY_KEYS.iter().any(|key| object.contains_key(*key)) {
            return true;
        }
    }
    text.trim() == "{}"
}
