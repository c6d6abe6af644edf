//! The JSON that hooks print. Hosts agree on most keys and disagree on what they mean.

use serde_json::Value;

use super::files::{self, Object};
use crate::model::Event;
use crate::text::js_json;

const SPECIFIC: &str = "hookSpecificOutput";
const TEXT_KEYS: [&str; 3] = ["reason", "stopReason", "systemMessage"];
const FLAG_KEYS: [&str; 2] = ["continue", "suppressOutput"];
const SPECIFIC_TEXT_KEYS: [&str; 4] =
    ["hookEventName", "additionalContext", "permissionDecision", "permissionDecisionReason"];

pub struct Reply(pub Object);

impl Reply {
    /// As JavaScript parses it.
    pub fn parse(stdout: &str) -> Option<Self> {
        Some(stdout.trim())
            .filter(|json| json.starts_with('{'))
            .and_then(|json| js_json::parse(json.as_bytes()).ok())
            .map(Self)
    }

    pub fn parse_strictly(stdout: &str) -> Option<Self> {
        serde_json::from_str(stdout.trim()).ok().map(Self)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        files::string(&self.0, key).filter(|text| !text.is_empty())
    }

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

    pub fn halts(&self) -> bool {
        self.flag("continue") == Some(false)
    }

    /// A reason that explains no decision.
    pub fn has_stray_reason(&self) -> bool {
        self.0.contains_key("reason") && !self.blocks() && !self.halts()
    }

    /// For hosts to which a `null` is as good as no key, except for a flag.
    pub fn without_nulls(&self) -> Self {
        let mut object = self.0.clone();
        object.retain(|key, value| !value.is_null() || FLAG_KEYS.contains(&key.as_str()));
        if let Some(Value::Object(specific)) = object.get_mut(SPECIFIC) {
            specific.retain(|_, value| !value.is_null());
        }
        Self(object)
    }

    /// For hosts that void the output when a known key has the wrong type or `decision` is not one of `decisions`.
    pub fn check_types(&self, decisions: &[&str]) -> Result<(), String> {
        let wrong = |object: &Object, keys: &[&'static str], fits: fn(&Value) -> bool| {
            keys.iter().copied().find(|key| object.get(*key).is_some_and(|value| !fits(value)))
        };
        let mistyped = wrong(&self.0, &TEXT_KEYS, Value::is_string)
            .or(wrong(&self.0, &FLAG_KEYS, Value::is_boolean))
            .or(wrong(&self.0, &[SPECIFIC], Value::is_object))
            .or(self.specific().and_then(|specific| wrong(specific, &SPECIFIC_TEXT_KEYS, Value::is_string)));
        if let Some(key) = mistyped {
            return Err(format!("`{key}` has the wrong type"));
        }
        match self.0.get("decision") {
            Some(decision) if !decisions.iter().any(|known| decision == known) => {
                Err(format!("it does not know `decision`: {decision}"))
            }
            _ => Ok(()),
        }
    }

    /// For hosts that need `hookEventName` inside `hookSpecificOutput`, equal to `event` if one is given.
    pub fn check_event_name(&self, event: Option<Event>) -> Result<(), String> {
        match (self.specific(), self.specific_text("hookEventName"), event) {
            (Some(_), None, _) => Err(format!("`{SPECIFIC}` has no `hookEventName`")),
            (_, Some(name), Some(event)) if name != event.name() => {
                Err(format!("`hookEventName` is not `{}`", event.name()))
            }
            _ => Ok(()),
        }
    }

    /// For hosts that allow only the common keys, the `extra` ones, and `specific` inside `hookSpecificOutput`.
    pub fn check_keys(&self, extra: &[&str], specific: &[&str]) -> Result<(), String> {
        let top = [&["continue", "stopReason", "suppressOutput", "systemMessage"], extra].concat();
        let inner = [&["hookEventName"], specific].concat();
        let unknown = files::unknown_key(&self.0, &top).or_else(|| files::unknown_key(self.specific()?, &inner));
        unknown.map_or(Ok(()), |key| Err(format!("it does not allow the key `{key}` on this event")))
    }
}

/// JavaScript's `trim`, which also takes a byte order mark.
pub fn js_trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// The first of `texts` that is not blank, trimmed.
pub fn first_text<'a>(texts: &[&'a str]) -> &'a str {
    texts.iter().map(|text| text.trim()).find(|text| !text.is_empty()).unwrap_or_default()
}
