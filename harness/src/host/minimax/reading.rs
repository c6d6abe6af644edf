//! How MiniMax Code reads a plugin's files. It skips a byte order mark, and refuses text that is not UTF-8.

use std::path::{Path, PathBuf};

use crate::host::common::files::{self, Bom, Object, require};
use crate::host::common::skills::{self, Document};

/// Resolves a path from a manifest, which must exist inside the plugin. A backslash counts as a slash.
pub(super) fn existing(root: &Path, path: &str) -> Result<PathBuf, String> {
    let resolved = files::inside(root, &path.replace('\\', "/")).ok_or(format!("`{path}` is outside the plugin"))?;
    require(root.join(&resolved).exists(), || format!("`{path}` does not exist"))?;
    Ok(resolved)
}

/// Reads a file that must hold a JSON object.
pub(super) fn object(root: &Path, path: &str) -> Result<Object, String> {
    let resolved = existing(root, path)?;
    let object = files::object_with(root, &resolved.to_string_lossy(), Bom::Skipped)?;
    require_utf8(root, &resolved)?;
    Ok(object)
}

/// Reads a skill. One invalid skill makes MiniMax refuse the whole plugin.
pub(super) fn skill(root: &Path, path: &Path) -> Result<Document, String> {
    let read = || {
        let skill = skills::read(root, path)?;
        require_utf8(root, path)?;
        if let Some(error) = skill.yaml_error {
            return Err(error);
        }
        require(skill.description.is_some(), || "its front matter has no `description`".to_owned())?;
        Ok(skill)
    };
    read().map_err(|why| format!("the skill `{}`: {why}", path.display()))
}

/// Checks a file whose size is already known to be within the limit.
pub(super) fn require_utf8(root: &Path, path: &Path) -> Result<(), String> {
    require(std::fs::read_to_string(root.join(path)).is_ok(), || format!("`{}` is not valid UTF-8", path.display()))
}
