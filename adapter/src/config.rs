//! The user's `respire.config.json`, and the host's options for the plugin.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::places::{Places, is_missing};
use crate::prompt::without_credentials;
use crate::text::one_line;

// These texts describe the expected type of a value in error messages.
const SWITCH: &str = "true or false, without quotes";
const COUNT: &str = "a whole number, 0 or more, without quotes";
const TEXT: &str = "a string";

const MAX_LOGGED_KEYS: usize = 20;
const MAX_LOGGED_KEY_CHARS: usize = 60;

/// The plugin's settings, with defaults filled in.
pub struct Config {
    pub rsrs: String,
    /// The URL of the engine's HTTP Runtime. If it is empty, the engine's program is run instead.
    pub runtime_url: String,
    /// The time limit of a hook. A shim sets it from its host's limit.
    pub time_limit_ms: u64,
    pub enabled: bool,
    pub log: bool,
    pub recall_limit: usize,
    pub recall_threshold: f64,
    pub min_prompt_chars: usize,
    pub budget_chars: usize,
    pub skip_prefixes: Vec<String>,
    pub session_rules: bool,
    pub store_nudge_every: u64,
    pub store_force: bool,
    /// Whether the model writes each fact, under a guard, in place of the plugin.
    pub hand_off: bool,
    pub semantic_timeout_ms: u64,
    pub auto_inject: bool,
    pub inject_target: String,
    /// The errors in the configuration. They name files and keys, never values.
    ///
    /// If there is any error, the engine is not called, because the user may have meant to switch memory off.
    pub errors: Vec<String>,
    /// The keys that the adapter does not know, for the log.
    pub unknown_keys: Vec<String>,
}

/// The host's options for the plugin.
pub struct Options {
    pub values: Map<String, Value>,
    /// Converts a config key to the host's name for that option.
    pub name: fn(&str) -> String,
}

/// The keys that have not been read yet, and the errors so far.
struct Keys<'a> {
    options: Option<Options>,
    file: Option<&'a Path>,
    values: Map<String, Value>,
    errors: Vec<String>,
}

impl Config {
    /// Reads the first config file that exists. Files are never merged. A host's option overrides the file's key.
    pub fn load(places: &Places, options: Option<Options>) -> Self {
        let file = places.config_files.iter().find(|path| !is_missing(path)).map(|path| path.as_path());
        let mut keys = Keys { options, file, values: Map::new(), errors: Vec::new() };
        if let Some(path) = file {
            match read(path) {
                Ok(values) => keys.values = values,
                Err(cause) => keys.errors.push(format!("{} {cause}", path.display())),
            }
        }
        keys.into_config()
    }

    /// Returns the errors joined into one text, if there are any.
    pub fn error(&self) -> Option<String> {
        if self.errors.is_empty() { None } else { Some(self.errors.join("; ")) }
    }
}

fn read(path: &Path) -> Result<Map<String, Value>, String> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("cannot be read ({error})"))?;
    // A syntax error gives a line and a column, and quotes nothing from the file.
    match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
        Ok(Value::Object(values)) => Ok(values),
        Ok(_) => Err("does not hold a JSON object".to_owned()),
        Err(error) => Err(format!("is not valid JSON ({error})")),
    }
}

impl Keys<'_> {
    fn into_config(mut self) -> Config {
        Config {
            rsrs: self.take("rsrs", TEXT).unwrap_or_default(),
            runtime_url: self.take("runtime_url", TEXT).unwrap_or_default(),
            time_limit_ms: self.take("time_limit_ms", COUNT).unwrap_or(u64::MAX),
            enabled: self.take("enabled", SWITCH).unwrap_or(true),
            log: self.take("log", SWITCH).unwrap_or(true),
            recall_limit: self.take("recall_limit", COUNT).unwrap_or(5),
            recall_threshold: self.take("recall_threshold", "a number, without quotes").unwrap_or(0.0),
            min_prompt_chars: self.take("min_prompt_chars", COUNT).unwrap_or(2),
            budget_chars: self.take("budget_chars", COUNT).unwrap_or(1500),
            skip_prefixes: self.take("skip_prefixes", "a list of strings").unwrap_or_default(),
            session_rules: self.take("session_rules", SWITCH).unwrap_or(true),
            store_nudge_every: self.take("store_nudge_every", COUNT).unwrap_or(1),
            store_force: self.take("store_force", SWITCH).unwrap_or(false),
            hand_off: self.take("hand_off", SWITCH).unwrap_or(false),
            semantic_timeout_ms: self.take("semantic_timeout_ms", COUNT).unwrap_or(3500),
            auto_inject: self.take("auto_inject", SWITCH).unwrap_or(true),
            inject_target: self.take("inject_target", TEXT).unwrap_or_else(|| "auto".to_owned()),
            unknown_keys: self.unread(),
            errors: self.errors,
        }
    }

    /// Removes a key and returns its value, if it is set. A value of the wrong type is recorded as an error.
    fn take<T: DeserializeOwned>(&mut self, key: &str, expected: &str) -> Option<T> {
        let in_file = self.values.shift_remove(key);
        let (value, subject) = match self.take_option(key) {
            Some((name, value)) => (value, format!("the plugin option `{name}`")),
            None => (in_file?, format!("`{key}` in {}", self.file?.display())),
        };
        // A null is a common way to leave a key unset, but a switch that is null may be meant as off.
        if value.is_null() && expected != SWITCH {
            return None;
        }
        // Some programs write 3 as `3.0`.
        let value = match value.as_f64() {
            Some(number) if value.is_f64() && number >= 0.0 && number.fract() == 0.0 => Value::from(number as u64),
            _ => value,
        };
        let parsed = serde_json::from_value(value).ok();
        if parsed.is_none() {
            self.errors.push(format!("{subject} must be {expected}"));
        }
        parsed
    }

    fn take_option(&mut self, key: &str) -> Option<(String, Value)> {
        let options = self.options.as_mut()?;
        options.values.shift_remove_entry(&(options.name)(key))
    }

    /// Returns the names of the keys that were not read, shortened and without credentials.
    fn unread(&self) -> Vec<String> {
        let options = self.options.iter().flat_map(|options| options.values.keys());
        let keys = options.chain(self.values.keys()).take(MAX_LOGGED_KEYS);
        keys.map(|key| one_line(&without_credentials(key, 0..key.len()), MAX_LOGGED_KEY_CHARS)).collect()
    }
}
