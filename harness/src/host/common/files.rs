//! Functions that read and check a plugin's files.
//!
//! They are as strict as the hosts. A comment in JSON is an error, and for most hosts so is a byte order mark.

use std::path::{Component, Path, PathBuf};

use serde_json::{Map, Value};

use super::matcher::matches;
use crate::model::LoadedPlugin;

pub type Object = Map<String, Value>;

/// What a host does with a byte order mark before JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bom {
    Refused,
    Skipped,
}

const MAX_BYTES: u64 = 16 << 20;

/// Reads a file of the plugin as text.
pub fn text(root: &Path, relative: &str) -> Result<String, String> {
    let path = root.join(relative);
    let metadata = path.metadata().map_err(|_| format!("`{relative}` does not exist"))?;
    if !metadata.is_file() || metadata.len() > MAX_BYTES {
        return Err(format!("`{relative}` is not a regular file of at most 16 MiB"));
    }
    let bytes = std::fs::read(path).map_err(|cause| format!("`{relative}` cannot be read: {cause}"))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Reads a file that must hold a JSON object without a byte order mark.
pub fn object(root: &Path, relative: &str) -> Result<Object, String> {
    object_with(root, relative, Bom::Refused)
}

pub fn object_with(root: &Path, relative: &str, bom: Bom) -> Result<Object, String> {
    let text = text(root, relative)?;
    if bom == Bom::Refused && text.starts_with('\u{feff}') {
        return Err(format!("`{relative}` starts with a byte order mark (BOM), which the host's JSON parser refuses"));
    }
    match serde_json::from_str(text.strip_prefix('\u{feff}').unwrap_or(&text)) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(format!("`{relative}` is not a JSON object")),
        Err(cause) => Err(format!("`{relative}` is not valid JSON: {cause}")),
    }
}

pub fn first_existing(root: &Path, candidates: &[&'static str]) -> Option<&'static str> {
    candidates.iter().copied().find(|candidate| root.join(candidate).is_file())
}

/// Reads the first of `candidates` that exists. Returns its content, and a plugin with its name and version.
pub fn manifest(root: &Path, candidates: &[&'static str]) -> Result<(Object, LoadedPlugin), String> {
    manifest_with(root, candidates, Bom::Refused)
}

pub fn manifest_with(root: &Path, candidates: &[&'static str], bom: Bom) -> Result<(Object, LoadedPlugin), String> {
    let found = first_existing(root, candidates)
        .ok_or_else(|| format!("no manifest: the host looks for {}", quoted_list(candidates)))?;
    let manifest = object_with(root, found, bom)?;
    let plugin = LoadedPlugin {
        name: string(&manifest, "name").unwrap_or_default().to_owned(),
        version: string(&manifest, "version").map(str::to_owned),
        manifest: found.to_owned(),
        ..LoadedPlugin::default()
    };
    Ok((manifest, plugin))
}

pub fn require_name(plugin: &LoadedPlugin, pattern: &str) -> Result<(), String> {
    require(matches(pattern, &plugin.name), || {
        format!("`name` in `{}` must be a string that matches {pattern}", plugin.manifest)
    })
}

/// Returns the error from `message` unless `condition` is true.
pub fn require(condition: bool, message: impl FnOnce() -> String) -> Result<(), String> {
    if condition { Ok(()) } else { Err(message()) }
}

pub fn string<'a>(object: &'a Object, key: &str) -> Option<&'a str> {
    object.get(key).and_then(Value::as_str)
}

/// Reads a value that is one string or a list of strings.
pub fn strings(value: &Value) -> Option<Vec<&str>> {
    one_or_many(value).iter().map(Value::as_str).collect()
}

pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Reads a whole number as JavaScript does, so `10.0` is accepted.
pub fn whole_number(value: &Value) -> Option<u64> {
    value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as u64)
}

/// Returns `path` without `.` and `..`. Returns `None` if the path leaves `root`, directly or through a link.
pub fn inside(root: &Path, path: &str) -> Option<PathBuf> {
    let mut normalised = PathBuf::new();
    for component in Path::new(path).components() {
        match component {
            Component::Normal(name) => normalised.push(name),
            Component::CurDir => {}
            Component::ParentDir if normalised.pop() => {}
            _ => return None,
        }
    }
    let escapes = root
        .join(&normalised)
        .canonicalize()
        .is_ok_and(|real| root.canonicalize().is_ok_and(|root| !real.starts_with(root)));
    if escapes { None } else { Some(normalised) }
}

/// Does the same as [`inside`] for hosts that require paths to start with `./`.
pub fn dot_path_inside(root: &Path, path: &str) -> Result<PathBuf, String> {
    match inside(root, path) {
        Some(normalised) if path.starts_with("./") => Ok(normalised),
        _ => Err(format!("the path `{path}` must start with `./` and stay inside the plugin")),
    }
}

/// Returns the first key of `object` that is not in `known`.
pub fn unknown_key<'a>(object: &'a Object, known: &[&str]) -> Option<&'a str> {
    object.keys().map(String::as_str).find(|key| !known.contains(key))
}

pub fn quoted_list(names: &[&str]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// Returns an error if `object` has a key that is not in `allowed`.
pub fn allow_only_keys(object: &Object, allowed: &[&str]) -> Result<(), String> {
    match unknown_key(object, allowed) {
        Some(key) => Err(format!("the key `{key}` is not allowed")),
        None => Ok(()),
    }
}

/// Checks the value of an optional key. `expected` describes a valid value for the error message.
pub fn check_field(object: &Object, key: &str, is_valid: fn(&Value) -> bool, expected: &str) -> Result<(), String> {
    require(object.get(key).is_none_or(is_valid), || format!("`{key}` must be {expected}"))
}

pub fn is_string_list(value: &Value) -> bool {
    value.is_array() && strings(value).is_some()
}
