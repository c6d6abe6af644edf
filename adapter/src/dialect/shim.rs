//! The dialect of hosts that import their plugins. A shim, a small script in the host's language, runs the hooks.
//!
//! The shim runs `sh respire.sh hook session-start|prompt|stop` with `{"session_id", "prompt", "options"}` on stdin.
//! For a tool of the package's it runs `hook call`, and the payload has `call` in place of `prompt`.
//! The output is empty, or an object with some of the fields `rules`, `context` and `reminder`.

use serde_json::{Value, json};

use super::Hooks;
use crate::package::{File, manifest};

const MAX_CHARS: usize = 50_000;

/// The settings that differ between shims.
#[derive(Clone)]
pub struct Shim {
    /// Converts a config key to the host's name for that option.
    pub option_name: fn(&str) -> String,
}

impl Shim {
    pub(super) const DEFAULT: Self = Self { option_name: str::to_owned };

    pub(super) const fn hooks(self) -> Hooks {
        Hooks {
            context: |_, text| json!({"context": text}).to_string(),
            continuation: |text| json!({"reminder": text}),
            shim: Some(self),
            ..Hooks::standard(MAX_CHARS)
        }
    }
}

pub(super) fn camel_case(key: &str) -> String {
    let mut words = key.split('_');
    let mut name = words.next().unwrap_or_default().to_owned();
    for word in words {
        name.push_str(&word[..1].to_uppercase());
        name.push_str(&word[1..]);
    }
    name
}

/// Returns the files of a JavaScript package: `package.json` with the fields of `more`, the shim under the name
/// `entry`, and the module that the shim imports.
pub(super) fn javascript(entry: &str, shim: &str, mut more: Value) -> Vec<File> {
    more["type"] = json!("module");
    more["private"] = json!(true);
    vec![
        manifest("package.json", more),
        File::new(entry, shim),
        File::new("respire.js", include_str!("../../shims/respire.js")),
    ]
}
