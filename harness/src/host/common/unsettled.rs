//! Checks for the parts of a plugin that no recording and no source settles.
//!
//! A loader must not guess what its host does with such a part. Each check here passes in the best case and fails in
//! the worst case. The loader treats the error as it treats an invalid part in the same place, so the verdicts that
//! depend on the part become `undetermined`. The checks are for hosts that can be run with `--live`.

use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use super::files::{self, Object};
use super::repeated_keys::repeated_keys;
use crate::host::Unknowns;

/// Records that it is not known what the host does with `part`, and returns an error in the worst case.
pub fn doubt(part: &str, unknowns: &Unknowns) -> Result<(), String> {
    if unknowns.assumes_worst(&format!("what the host does with {part} (`--live` settles it)")) {
        return Err(format!("the host may not accept {part}"));
    }
    Ok(())
}

/// Doubts a key of `object` that is not in `settled`. `place` names the object, such as "the manifest".
pub fn keys(object: &Object, settled: &[&str], place: &str, unknowns: &Unknowns) -> Result<(), String> {
    match files::unknown_key(object, settled) {
        Some(key) => doubt(&format!("the key `{key}` in {place}"), unknowns),
        None => Ok(()),
    }
}

/// Doubts the value of an optional key unless it `is_settled`. This also serves for the `type` of a handler.
pub fn value(object: &Object, key: &str, is_settled: fn(&Value) -> bool, unknowns: &Unknowns) -> Result<(), String> {
    match object.get(key) {
        Some(value) if !is_settled(value) => {
            doubt(&format!("{} as the value of `{key}`", crate::text::clip(&value.to_string(), 60)), unknowns)
        }
        _ => Ok(()),
    }
}

/// Doubts a key that stands twice in one object of a JSON file.
pub fn repeated_key(root: &Path, file: &str, unknowns: &Unknowns) -> Result<(), String> {
    match repeated_keys(&files::text(root, file)?).first() {
        Some(path) => doubt(&format!("the repeated key `{}` in `{file}`", path.join(".")), unknowns),
        None => Ok(()),
    }
}

/// Doubts a symbolic link anywhere in the plugin.
pub fn links(root: &Path, unknowns: &Unknowns) -> Result<(), String> {
    let mut entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter().flatten();
    match entries.find(walkdir::DirEntry::path_is_symlink) {
        Some(link) => {
            let path = link.path().strip_prefix(root).unwrap_or(link.path());
            doubt(&format!("the link `{}`", path.display()), unknowns)
        }
        None => Ok(()),
    }
}
