//! The package's `respire-conform.toml`. The adapter writes the promises, and everything else in it is the author's.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, TableLike};

use super::{File, PackageError, Platforms, promises};
use crate::dialect::Host;
use crate::places::is_missing;

const SETTINGS: &str = "respire-conform.toml";

/// Returns the updated settings file for `host`, or `None` if the file in `dir` needs no change.
///
/// `earlier` is the host of the package that is already in `dir`.
pub fn file(host: &Host, platforms: &Platforms, earlier: &Host, dir: &Path) -> Result<Option<File>, PackageError> {
    let path = dir.join(SETTINGS);
    let mut text = String::new();
    if !is_missing(&path) {
        text = fs::read_to_string(&path).map_err(|source| PackageError::Read { path: path.clone(), source })?;
    }
    let invalid = |cause: String| PackageError::Settings { path: path.clone(), cause };
    let mut document = text.parse::<DocumentMut>().map_err(|error| invalid(error.to_string()))?;
    let before = document.to_string();
    let table = document.entry("promises").or_insert_with(toml_edit::table);
    let table = table.as_table_like_mut().ok_or_else(|| invalid("`promises` is not a table".to_owned()))?;
    update(table, &promises::of(host, platforms), earlier);
    let after = document.to_string();
    Ok(if after == before { None } else { Some(File::new(SETTINGS, after)) })
}

/// Brings the adapter's own promises up to date. A value that the author changed or added stays, and so do comments.
fn update(table: &mut dyn TableLike, wanted: &Map<String, Value>, earlier: &Host) {
    let mut obsolete = Vec::new();
    for (key, item) in table.iter_mut() {
        let Some(value) = item.as_value_mut() else { continue };
        let current = to_json(value);
        if !promises::is_generated(earlier, key.get(), &current) || wanted.get(key.get()) == Some(&current) {
            continue;
        }
        // No generated value holds a `#`, so any that is found starts a comment.
        let has_inner_comment = value.clone().decorated("", "").to_string().contains('#');
        let comment_above = key.leaf_decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
        let has_comment = comment_above.contains('#') || value.to_string().contains('#');
        match wanted.get(key.get()) {
            Some(promise) if !has_inner_comment => {
                let comments = value.decor().clone();
                *value = to_toml(promise);
                *value.decor_mut() = comments;
            }
            None if !has_comment => obsolete.push(key.get().to_owned()),
            _ => {}
        }
    }
    for key in obsolete {
        table.remove(&key);
    }
    for (key, promise) in wanted {
        if !table.contains_key(key) {
            table.insert(key, Item::Value(to_toml(promise)));
        }
    }
}

/// Converts a promise, which is a boolean, a string or a list of strings.
fn to_toml(promise: &Value) -> toml_edit::Value {
    match promise {
        Value::Bool(switch) => (*switch).into(),
        Value::Array(items) => items.iter().map(to_toml).collect(),
        text => text.as_str().unwrap_or_default().into(),
    }
}

/// Converts a value of one of the types that a promise can have. Any other becomes null.
fn to_json(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::Boolean(switch) => (*switch.value()).into(),
        toml_edit::Value::Array(items) => items.iter().map(to_json).collect(),
        other => other.as_str().into(),
    }
}
