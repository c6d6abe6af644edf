//! The types that Codex holds a manifest to. It ignores an unknown key, but one wrong type refuses the plugin.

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
    let is_plain = |version: &str| matches(r"^[\w.+-]+$", version.trim());
    require(plugin.version.as_deref().is_none_or(is_plain), || {
        "`version` may hold only ASCII letters, digits, `.`, `+`, `_` and `-`".to_owned()
    })?;
    match manifest.get("interface") {
        None | Some(Value::Null) => Ok(()),
        Some(Value::Object(interface)) => check_types(interface, INTERFACE_TEXTS, &["capabilities", "screenshots"])
            .map_err(|why| format!("in `interface`, {why}")),
        Some(_) => Err("`interface` must be an object".to_owned()),
    }
}

fn check_types(object: &Object, texts: &[&str], lists: &[&str]) -> Result<(), String> {
    let each = |keys: &[&str], fits: fn(&Value) -> bool, shape: &str| {
        let wrong = keys.iter().find(|key| !object.get(**key).is_none_or(fits));
        wrong.map_or(Ok(()), |key| Err(format!("`{key}` must be {shape}")))
    };
    each(texts, |value| value.is_string() || value.is_null(), "a string")?;
    each(lists, |value| value.is_array() && files::strings(value).is_some(), "a list of strings")
}
