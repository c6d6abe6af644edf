//! `respire-messages.toml`, the file of the messages that a plugin's author has approved.

use serde::Deserialize;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use crate::model::{ApprovedMessage, Message};
use crate::text::{FileError, TomlFile};

const NEW_FILE: &str = "\
# What the plugin tells the model in each situation. `respire-conform messages --approve` writes this file.
# Read each text, and ask whether it is true in its situation. Add `varies = true` to one that changes by itself.
version = 1
";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Content {
    /// The version of the format. It is checked when the file is parsed.
    version: Option<u32>,
    message: Vec<ApprovedMessage>,
}

/// Returns the messages that `file` approves for `host`.
pub fn approved_messages(file: &TomlFile, host: &str) -> Result<Vec<ApprovedMessage>, FileError> {
    let mut messages = file.parse::<Content>()?.message;
    messages.retain(|message| message.host == host);
    Ok(messages)
}

/// Returns the text of `file` with `messages` approved for `host`. Comments, `varies` and all other entries stay.
pub fn with_approved(file: &TomlFile, host: &str, messages: &[Message]) -> Result<String, FileError> {
    let text = if file.text.trim().is_empty() { NEW_FILE } else { file.text.trim_start_matches('\u{feff}') };
    let mut document: DocumentMut = text.parse().map_err(|cause| file.error(0..0, cause))?;
    let entries = document.entry("message").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    let entries =
        entries.as_array_of_tables_mut().ok_or_else(|| file.error(0..0, "write each entry as `[[message]]`"))?;
    for message in messages {
        let has = |entry: &Table, key: &str, wanted: &str| entry.get(key).and_then(Item::as_str) == Some(wanted);
        let is_its_entry = |entry: &Table| has(entry, "host", host) && has(entry, "situation", &message.situation);
        if !entries.iter().any(is_its_entry) {
            entries.push(Table::from_iter([("host", host), ("situation", &message.situation)]));
        }
        for entry in entries.iter_mut().filter(|entry| is_its_entry(entry)) {
            let varies = entry.get("varies").and_then(Item::as_bool) == Some(true);
            if !varies && !has(entry, "text", &message.text) {
                entry["text"] = value(&message.text);
            }
        }
    }
    Ok(document.to_string())
}
