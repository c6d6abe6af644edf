//! Building payloads, whose key order is part of what is reproduced.

use serde_json::Value;

use crate::host::Turn;

/// The members of `objects` in order, without those that are null.
pub fn join<const N: usize>(objects: [Value; N]) -> Value {
    let members =
        objects.into_iter().filter_map(|object| if let Value::Object(members) = object { Some(members) } else { None });
    Value::Object(members.flatten().filter(|(_, value)| !value.is_null()).collect())
}

/// A history file with one line for each message of the session that `line` takes.
pub fn history_lines(turn: &Turn, line: impl Fn(usize, &str, &str) -> Option<Value>) -> String {
    let lines =
        turn.messages.iter().enumerate().filter_map(|(index, message)| line(index, message.role, &message.text));
    lines.map(|line| format!("{line}\n")).collect()
}

/// The type of a text part in the OpenAI Responses format.
pub fn text_part_type(role: &str) -> &'static str {
    if role == "assistant" { "output_text" } else { "input_text" }
}
