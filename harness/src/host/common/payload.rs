//! Functions that build hook payloads. They keep the order of keys, so that a payload equals the real host's.

use serde_json::Value;

use crate::host::Turn;

/// Joins the members of `objects` in order, and leaves out those that are null.
pub fn join<const N: usize>(objects: [Value; N]) -> Value {
    let mut members = Vec::new();
    for object in objects {
        if let Value::Object(object) = object {
            members.extend(object);
        }
    }
    members.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

/// Returns the content of a history file. `line` turns a message's index, role and text into a line, or skips it.
pub fn history_lines(turn: &Turn, line: impl Fn(usize, &str, &str) -> Option<Value>) -> String {
    let lines =
        turn.messages.iter().enumerate().filter_map(|(index, message)| line(index, message.role, &message.text));
    lines.map(|line| format!("{line}\n")).collect()
}

/// Returns the type of a text part in the OpenAI Responses format.
pub fn text_part_type(role: &str) -> &'static str {
    if role == "assistant" { "output_text" } else { "input_text" }
}
