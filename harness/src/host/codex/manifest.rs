//! Codex's checks of a manifest. Codex ignores unknown keys, but refuses the plugin if a value has the wrong type,
//! or if a key that it reads stands twice.

use std::path::Path;

use serde_json::Value;

use crate::host::Unknowns;
use crate::host::common::files::{self, Object, require};
use crate::host::common::matcher::matches;
use crate::host::common::repeated_keys::repeated_keys;
use crate::host::common::unsettled;
use crate::model::LoadedPlugin;

const KEYS: &[&str] =
    &["name", "version", "description", "keywords", "skills", "mcpServers", "apps", "hooks", "interface", "extensions"];
const INTERFACE_LISTS: &[&str] = &["capabilities", "screenshots"];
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
    "logoDark",
    "websiteUrl",
    "privacyPolicyUrl",
    "termsOfServiceUrl",
];

pub(super) fn check(root: &Path, manifest: &Object, plugin: &LoadedPlugin, unknowns: &Unknowns) -> Result<(), String> {
    for path in repeated_keys(&files::text(root, &plugin.manifest)?) {
        check_repeated(&path, unknowns)?;
    }
    files::require_name(plugin, r"^[\w-]+(\.[\w-]+)*$")?;
    check_types(manifest, &["version", "description", "apps"], &["keywords"])?;
    let is_valid = |version: &str| matches(r"^[\w.+-]+$", version.trim());
    require(plugin.version.as_deref().is_none_or(is_valid), || {
        "`version` may hold only ASCII letters, digits, `.`, `+`, `_` and `-`".to_owned()
    })?;
    match manifest.get("interface") {
        None | Some(Value::Null) => Ok(()),
        Some(Value::Object(interface)) => {
            check_types(interface, INTERFACE_TEXTS, INTERFACE_LISTS).map_err(|why| format!("in `interface`, {why}"))
        }
        Some(_) => Err("`interface` must be an object".to_owned()),
    }
}

fn check_repeated(path: &[String], unknowns: &Unknowns) -> Result<(), String> {
    let names: Vec<&str> = path.iter().map(String::as_str).collect();
    let is_read = match names[..] {
        // Only the installer reads this key.
        ["commands"] => return unsettled::doubt("the repeated key `commands`", unknowns),
        [key] => KEYS.contains(&key),
        ["interface", key] => {
            key == "defaultPrompt" || INTERFACE_TEXTS.contains(&key) || INTERFACE_LISTS.contains(&key)
        }
        _ => false,
    };
    require(!is_read, || format!("the key `{}` stands twice in the manifest", path.join(".")))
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
