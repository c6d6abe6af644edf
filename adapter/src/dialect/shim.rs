//! Hosts that import their plugins. A thin shim in the host's language runs the hooks, in one neutral dialect.
//!
//! The shim runs `sh respire.sh hook session-start|prompt|stop` with `{"session_id", "prompt", "options"}` on stdin.
//! It gets nothing, or an object with some of `rules`, `context` and `reminder`.

use serde_json::{Value, json};

use super::Hooks;
use crate::package::{File, manifest};

const MAX_CHARS: usize = 50_000;

#[derive(Clone)]
pub struct Shim {
    /// The host's spelling of a config key among its options for the plugin.
    pub option_name: fn(&str) -> String,
    /// The promises that differ from those of a command-hook package.
    pub promises: fn() -> Value,
}

impl Shim {
    pub(super) const USUAL: Self = Self { option_name: str::to_owned, promises: || json!({}) };

    pub(super) const fn hooks(self) -> Hooks {
        Hooks {
            context: |_, text| json!({"context": text}).to_string(),
            continuation: |text| json!({"reminder": text}),
            shim: Some(self),
            ..Hooks::usual(MAX_CHARS)
        }
    }
}

pub(super) fn camel_case(key: &str) -> String {
    let mut words = key.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

/// A JavaScript package: `package.json` with the fields of `more`, the shim as `entry`, and the module that it imports.
pub(super) fn javascript(entry: &str, shim: &str, mut more: Value) -> Vec<File> {
    more["type"] = json!("module");
    more["private"] = json!(true);
    vec![
        manifest("package.json", more),
        File::new(entry, shim),
        File::new("respire.js", include_str!("../../shims/respire.js")),
    ]
}
