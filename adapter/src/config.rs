//! The user's `respire.config.json`. A mistake in it costs only the key, or the file, that holds it.

use std::io::ErrorKind;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::places::Places;

pub struct Config {
    pub rsrs: String,
    /// If set, the engine is called through its HTTP Runtime there.
    pub runtime_url: String,
    /// The most that a hook may take; a shim sets it from its host's limit.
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
    pub semantic_timeout_ms: u64,
    pub auto_inject: bool,
    pub inject_target: String,
    /// What could not be used, for the log. It names files and keys, never values.
    pub problems: Vec<String>,
}

struct Keys<'a> {
    option: &'a dyn Fn(&str) -> Option<Value>,
    values: Map<String, Value>,
    problems: Vec<String>,
}

impl Config {
    /// Reads the first file that holds a JSON object. Files are never merged.
    pub fn load(places: &Places) -> Self {
        Self::with_options(places, &|_| None)
    }

    /// The same, but each of the host's options for the plugin goes before the file's key.
    pub fn with_options(places: &Places, option: &dyn Fn(&str) -> Option<Value>) -> Self {
        let mut keys = Keys { option, values: Map::new(), problems: Vec::new() };
        for path in &places.config_files {
            let problem = match std::fs::read_to_string(path) {
                Ok(text) => match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
                    Ok(values) => {
                        keys.values = values;
                        break;
                    }
                    Err(error) => format!("not a JSON object (line {})", error.line()),
                },
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                Err(error) => error.to_string(),
            };
            keys.problems.push(format!("{}: {problem}", path.display()));
        }
        keys.into_config()
    }
}

impl Keys<'_> {
    fn into_config(mut self) -> Config {
        Config {
            rsrs: self.take("rsrs", String::new()),
            runtime_url: self.take("runtime_url", String::new()),
            time_limit_ms: self.take("time_limit_ms", u64::MAX),
            enabled: self.take("enabled", true),
            log: self.take("log", true),
            recall_limit: self.take("recall_limit", 5),
            recall_threshold: self.take("recall_threshold", 0.0),
            min_prompt_chars: self.take("min_prompt_chars", 2),
            budget_chars: self.take("budget_chars", 1500),
            skip_prefixes: self.take("skip_prefixes", Vec::new()),
            session_rules: self.take("session_rules", true),
            store_nudge_every: self.take("store_nudge_every", 1),
            store_force: self.take("store_force", false),
            semantic_timeout_ms: self.take("semantic_timeout_ms", 3500),
            auto_inject: self.take("auto_inject", true),
            inject_target: self.take("inject_target", "auto".to_owned()),
            problems: self.problems,
        }
    }

    fn take<T: DeserializeOwned>(&mut self, key: &str, default: T) -> T {
        match (self.option)(key).or_else(|| self.values.remove(key)).map(serde_json::from_value) {
            Some(Ok(value)) => value,
            Some(Err(_)) => {
                self.problems.push(format!("{key}: wrong type or range, default used"));
                default
            }
            None => default,
        }
    }
}
