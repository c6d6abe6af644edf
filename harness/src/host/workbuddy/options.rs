//! The options that a manifest declares in `userConfig`. The harness plays a user who has kept every default.

use std::collections::BTreeMap;

use serde_json::Value;

use super::output::js_text;
use crate::host::common::files::{Object, require};
use crate::host::common::launch::{self, Variables};

const VARIABLE_PREFIXES: &[&str] = &["CODEBUDDY_PLUGIN_OPTION_", "CLAUDE_PLUGIN_OPTION_", "PLUGIN_OPT_"];

/// The value of each option that has a default.
pub(super) struct Options(BTreeMap<String, String>);

impl Options {
    pub fn read(manifest: &Object) -> Result<Self, String> {
        let mut values = BTreeMap::new();
        for (name, option) in manifest.get("userConfig").and_then(Value::as_object).into_iter().flatten() {
            require(!option.is_null(), || format!("`{name}` in `userConfig` must not be `null`"))?;
            if let Some(default) = option.get("default") {
                values.insert(name.clone(), js_text(default));
            }
        }
        Ok(Self(values))
    }

    /// Replaces the placeholders of options. It is an error if `${user_config.NAME}` has no value.
    pub fn substitute(&self, text: &str) -> Result<String, String> {
        let values: Vec<_> = self.0.iter().map(|(name, value)| (name.as_str(), value.clone())).collect();
        let replaced = launch::substitute(text, &launch::prefixed(&["user_config.", "PLUGIN_OPT:"], &values));
        match replaced.split_once("${user_config.").and_then(|(_, rest)| rest.split_once('}')) {
            Some((name, _)) => {
                Err(format!("`${{user_config.{name}}}` has no `default` in the manifest's `userConfig`"))
            }
            None => Ok(replaced),
        }
    }

    /// Returns the variables in which a hook gets the options.
    pub fn variables(&self) -> Variables {
        let mut variables = Variables::new();
        for (name, value) in &self.0 {
            let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_uppercase();
            variables.extend(launch::prefixed(VARIABLE_PREFIXES, &[(&name, value.clone())]));
        }
        variables
    }
}
