//! The JSON that hooks print. Most hosts use the same keys, but give them different meanings.

use serde_json::Value;

use super::files::{self, Object};
use crate::model::Event;
use crate::text::js_json;

const SPECIFIC: &str = "hookSpecificOutput";
const TEXT_KEYS: [&str; 3] = ["reason", "stopReason", "systemMessage"];
const FLAG_KEYS: [&str; 2] = ["continue", "suppressOutput"];
const SPECIFIC_TEXT_KEYS: [&str; 4] =
    ["hookEventName", "additionalContext", "permissionDecision", "permissionDecisionReason"];

/// A JSON object that a hook printed.
pub struct Reply(pub Object);

impl Reply {
    /// Parses the output as JavaScript does.
    pub fn parse(stdout: &str) -> Option<Self> {
        let json = stdout.trim();
        if !json.starts_with('{') {
            return None;
        }
        js_json::parse(json.as_bytes()).ok().map(Self)
    }

    pub fn parse_strictly(stdout: &str) -> Option<Self> {
        serde_json::from_str(stdout.trim()).ok().map(Self)
    }

    /// Returns the top-level string under `key`, unless it is empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        files::string(&self.0, key).filter(|text| !text.is_empty())
    }

    /// Returns the `hookSpecificOutput` object.
    pub fn specific(&self) -> Option<&Object> {
        self.0.get(SPECIFIC).and_then(Value::as_object)
    }

    pub fn specific_text(&self, key: &str) -> Option<&str> {
        files::string(self.specific()?, key).filter(|text| !text.is_empty())
    }

    pub fn context(&self) -> Option<&str> {
        self.specific_text("additionalContext")
    }

    pub fn decision(&self) -> Option<&str> {
        self.text("decision")
    }

    pub fn blocks(&self) -> bool {
        self.decision() == Some("block")
    }

    pub fn denies(&self) -> bool {
        self.specific_text("permissionDecision") == Some("deny")
    }

    pub fn denial_reason(&self) -> Option<&str> {
        self.specific_text("permissionDecisionReason")
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.0.get(key).and_then(Value::as_bool)
    }

    /// Whether the reply has `"continue": false`.
    pub fn halts(&self) -> bool {
        self.flag("continue") == Some(false)
    }

    /// Whether the reply has a `reason` although it neither blocks nor ends the turn.
    pub fn has_stray_reason(&self) -> bool {
        self.0.contains_key("reason") && !self.blocks() && !self.halts()
    }

    /// Returns a copy without null values, for hosts that treat `null` as a missing key. A null flag is kept.
    pub fn without_nulls(&self) -> Self {
        let mut object = self.0.clone();
        object.retain(|key, value| !value.is_null() || FLAG_KEYS.contains(&key.as_str()));
        if let Some(Value::Object(specific)) = object.get_mut(SPECIFIC) {
            specific.retain(|_, value| !value.is_null());
        }
        Self(object)
    }

    /// Checks that each known key has the right type, and that `decision` is one of `decisions`.
    pub fn check_types(&self, decisions: &[&str]) -> Result<(), String> {
        let wrong_key = |object: &Object, keys: &[&'static str], is_valid: fn(&Value) -> bool| {
            keys.iter().copied().find(|key| object.get(*key).is_some_and(|value| !is_valid(value)))
        };
        let mistyped = wrong_key(&self.0, &TEXT_KEYS, Value::is_string)
            .or(wrong_key(&self.0, &FLAG_KEYS, Value::is_boolean))
            .or(wrong_key(&self.0, &[SPECIFIC], Value::is_object))
            .or(self.specific().and_then(|specific| wrong_key(specific, &SPECIFIC_TEXT_KEYS, Value::is_string)));
        if let Some(key) = mistyped {
            return Err(format!("`{key}` has the wrong type"));
        }
        match self.0.get("decision") {
            Some(decision) if !decisions.iter().any(|known| decision == known) => {
                Err(format!("{decision} is not a valid `decision`"))
            }
            _ => Ok(()),
        }
    }

    /// Checks that `hookSpecificOutput` has a `hookEventName`. If `event` is given, the name must be that event's.
    pub fn check_event_name(&self, event: Option<Event>) -> Result<(), String> {
        match (self.specific(), self.specific_text("hookEventName"), event) {
            (Some(_), None, _) => Err(format!("`{SPECIFIC}` has no `hookEventName`")),
            (_, Some(name), Some(event)) if name != event.name() => {
                Err(format!("`hookEventName` is not `{}`", event.name()))
            }
            _ => Ok(()),
        }
    }

    /// Checks that the reply has only the common keys and the `extra` keys, and only the `specific` keys inside
    /// `hookSpecificOutput`.
    pub fn check_keys(&self, extra: &[&str], specific: &[&str]) -> Result<(), String> {
        let top = [&["continue", "stopReason", "suppressOutput", "systemMessage"], extra].concat();
        let inner = [&["hookEventName"], specific].concat();
        let unknown_key_name =
            files::unknown_key(&self.0, &top).or_else(|| files::unknown_key(self.specific()?, &inner));
        match unknown_key_name {
            Some(key) => Err(format!("the key `{key}` is not allowed on this event")),
            None => Ok(()),
        }
    }
}

/// Trims as JavaScript does, which also removes a byte order mark.
pub fn js_trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// Returns the first of `texts` that is not blank, trimmed.
pub fn first_non_blank<'a>(texts: &[&'a str]) -> &'a str {
    texts.iter().map(|text| text.trim()).find(|text| !text.is_empty()).unwrap_or_default()
}
