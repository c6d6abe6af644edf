//! Codex's checks of a manifest. Codex ignores unknown keys, but refuses the plugin if a value has the wrong type.

use serde_json::Value;

use crate::host::common::files::{self, Object, require};
use crate::host::common::matcher::matches;
use crate::model::LoadedPlugin;

const INTERFACE_TEXTS: &[&str] = &[
    "displayName",
    "shortDescription",
    "longDescription",
    "developerName",
    "category",
    "websiteURL",
    "privacyPolicyURL",
    "termsOfServiceURL",
    "brandColor",
    "composerIcon",
    "logo",
];

pub(super) fn check(manifest: &Object, plugin: &LoadedPlugin) -> Result<(), String> {
    files::require_name(plugin, "^[A-Za-z0-9._-]+$")?;
    check_types(manifest, &["version", "description", "apps"], &["keywords"])?;
    let is_valid = |version: &str| matches(r"^[\w.+-]+$", version.trim());
    require(plugin.version.as_deref().is_none_or(is_valid), || {
        "`version` may hold only ASCII letters, digits, `.`, `+`, `_` and `-`".to_owned()
    })?;
    match manifest.get("interface") {
        None | Some(Value::Null) => Ok(()),
        Some(Value::Object(interface)) => check_types(interface, INTERFACE_TEXTS, &["capabilities", "screenshots"])
            .map_err(|why| format!("in `interface`, {why}")),
        Some(_) => Err("`interface` must be an object".to_owned()),
    }
}

/// Checks that each key in `texts` is a string or null, and that each key in `lists` is a list of strings.
pub(super) fn check_types(object: &Object, texts: &[&str], lists: &[&str]) -> Result<(), String> {
    for key in texts {
        files::check_field(object, key, |value| value.is_string() || value.is_null(), "a string")?;
    }
    for key in lists {
        files::check_field(object, key, files::is_string_list, "a list of strings")?;
    }
    Ok(())
}
