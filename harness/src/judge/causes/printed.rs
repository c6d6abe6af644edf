//! Causes in what a hook printed: output that the host did not use as the plugin meant it.

use serde_json::{Map, Value};

use crate::model::{Diagnosis, HookRun, Rule, StepRecord};

/// A shorter string in a reply is a name or a flag, and not text for the model.
const TEXT_CHARACTERS: usize = 20;
/// The words by which a host's explanation is about the size of the output, and not about its format.
const SIZE_WORDS: [&str; 2] = ["cuts", "bytes"];

/// Explains output that the host ignored, cut or changed. `format` says what a host that runs commands reads.
pub fn misread(hook: &HookRun, why: &str, format: Option<&str>) -> Diagnosis {
    let name = hook.event_name();
    let stdout = hook.output.stdout.trim();
    let is_too_long = SIZE_WORDS.iter().any(|word| why.contains(word));
    let (Some(format), false) = (format, is_too_long) else {
        let cause = format!("The host did not use the {name} hook's output as it was: {why}.");
        return Diagnosis::new(cause, Rule::HookOutputUnderstood.how_to_fix());
    };
    let last_line = stdout.lines().last().unwrap_or_default();
    let cause = if let Some(values) = values_in(stdout) {
        let keys: Vec<String> = values.iter().map(|(key, _)| format!("`{key}`")).collect();
        if keys.is_empty() {
            format!("The {name} hook printed JSON that holds no value. The result: {why}.")
        } else {
            format!("The {name} hook printed JSON with the keys {}. The result: {why}.", keys.join(", "))
        }
    } else if values_in(last_line).is_some() {
        format!("The {name} hook printed other text before its JSON. The result: {why}.")
    } else if stdout.starts_with('{') && stdout.contains("more characters]") {
        // The transcript has only the start and the end of a long output, so its keys cannot be read.
        format!("The {name} hook printed a long text that starts like JSON. The result: {why}.")
    } else if stdout.starts_with('{') {
        format!("The {name} hook printed text that starts like JSON, but is not one JSON object. The result: {why}.")
    } else {
        format!("The {name} hook printed plain text. The result: {why}.")
    };
    Diagnosis::new(cause, format!("{format}."))
}

/// Explains a JSON reply of which the model got nothing, although it holds a text.
pub fn under_unread_key(hook: &HookRun, record: &StepRecord, format: &str) -> Option<Diagnosis> {
    let mut texts = Vec::new();
    for (key, value) in values_in(&hook.output.stdout)? {
        if let Value::String(text) = value
            && text.chars().count() >= TEXT_CHARACTERS
        {
            texts.push((key, text));
        }
    }
    let arrived = |text: &str| record.observed.seen.iter().any(|seen| seen.text.contains(text.trim()));
    if texts.iter().any(|(_, text)| arrived(text)) {
        return None;
    }
    let (key, _) = texts.iter().max_by_key(|(_, text)| text.len())?;
    let name = hook.event_name();
    let cause = format!("The {name} hook printed its text under the key `{key}`, and the host did not pass it on.");
    Some(Diagnosis::new(cause, format!("{format}.")))
}

/// Returns the values of a JSON object with their keys. A key inside another object is written as `outer.inner`.
fn values_in(text: &str) -> Option<Vec<(String, Value)>> {
    let object: Map<String, Value> = serde_json::from_str(text).ok()?;
    let mut values = Vec::new();
    for (key, value) in object {
        add_values(key, value, &mut values);
    }
    Some(values)
}

fn add_values(key: String, value: Value, values: &mut Vec<(String, Value)>) {
    match value {
        Value::Object(inner) => {
            for (name, value) in inner {
                add_values(format!("{key}.{name}"), value, values);
            }
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            for item in items {
                add_values(key.clone(), item, values);
            }
        }
        other => values.push((key, other)),
    }
}
