//! Reading a plugin's own files as hosts do: strictly, so a comment in JSON is an error, and for most a BOM too.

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

pub fn text(root: &Path, relative: &str) -> Result<String, String> {
    let path = root.join(relative);
    let metadata = path.metadata().map_err(|_| format!("`{relative}` does not exist"))?;
    if !metadata.is_file() || metadata.len() > MAX_BYTES {
        return Err(format!("`{relative}` is not a regular file of at most 16 MiB"));
    }
    let bytes = std::fs::read(path).map_err(|cause| format!("`{relative}` cannot be read: {cause}"))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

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

/// The first of `candidates` that exists, and a plugin that has its name and version.
pub fn manifest(root: &Path, candidates: &[&'static str]) -> Result<(Object, LoadedPlugin), String> {
    manifest_with(root, candidates, Bom::Refused)
}

pub fn manifest_with(root: &Path, candidates: &[&'static str], bom: Bom) -> Result<(Object, LoadedPlugin), String> {
    let found = first_existing(root, candidates)
        .ok_or_else(|| format!("no manifest: the host looks for {}", listed(candidates)))?;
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

pub fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

pub fn string<'a>(object: &'a Object, key: &str) -> Option<&'a str> {
    object.get(key).and_then(Value::as_str)
}

/// A string, or a list of strings.
pub fn strings(value: &Value) -> Option<Vec<&str>> {
    one_or_many(value).iter().map(Value::as_str).collect()
}

pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A whole number as JavaScript sees it, so `10.0` is one.
pub fn whole_number(value: &Value) -> Option<u64> {
    value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as u64)
}

/// `path` without `.` and `..`, if it stays inside `root`, also after links are followed.
pub fn inside(root: &Path, path: &str) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for component in Path::new(path).components() {
        match component {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    let escapes = root
        .join(&plain)
        .canonicalize()
        .is_ok_and(|real| root.canonicalize().is_ok_and(|root| !real.starts_with(root)));
    (!escapes).then_some(plain)
}

/// The same for hosts that want paths to start with `./`.
pub fn dotted_inside(root: &Path, path: &str) -> Result<PathBuf, String> {
    let plain = inside(root, path).filter(|_| path.starts_with("./"));
    plain.ok_or_else(|| format!("the path `{path}` must start with `./` and stay inside the plugin"))
}

pub fn unknown_key<'a>(object: &'a Object, known: &[&str]) -> Option<&'a str> {
    object.keys().map(String::as_str).find(|key| !known.contains(key))
}

pub fn listed(names: &[&str]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
