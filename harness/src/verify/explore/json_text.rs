//! Generated JSON as text. Unlike a `Value`, it can have the same key twice.

use serde_json::Value;

/// The ending that keeps a repeated key apart from its twin until the text is written.
const REPEATED: &str = "<repeated>";

/// Adds `key` to `object` once more, before or after all other keys.
pub fn repeat_key(object: &mut Value, key: &str, value: Value, goes_first: bool) {
    if let Some(members) = object.as_object_mut() {
        let key = format!("{key}{REPEATED}");
        members.shift_remove(&key);
        members.shift_insert(if goes_first { 0 } else { members.len() }, key, value);
    }
}

/// Sets `key`, unless `object` is no longer an object because of an earlier oddity.
pub fn set_key(object: &mut Value, key: &str, value: Value) {
    if let Some(members) = object.as_object_mut() {
        members.insert(key.to_owned(), value);
    }
}

pub fn json_text(value: &Value, is_indented: bool) -> String {
    let text = if is_indented { format!("{value:#}\n") } else { value.to_string() };
    text.replace(REPEATED, "")
}
