//! MiniMax Code's rules for a plugin that is laid out for Claude or Codex.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{reading, servers};
use crate::host::common::files::{self, Object, require};
use crate::host::common::skills;
use crate::model::LoadedPlugin;

/// Checks the manifest, and adds the plugin's skills and servers.
pub(super) fn add_parts(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object) -> Result<(), String> {
    require(!plugin.name.is_empty(), || format!("`name` in `{}` must be a non-empty string", plugin.manifest))?;
    let mut folders = vec![PathBuf::from("skills")];
    for path in paths(manifest.get("skills")) {
        let folder = reading::existing(root, path).map_err(|why| format!("in `skills`, {why}"))?;
        require(root.join(&folder).is_dir(), || format!("in `skills`, `{path}` is not a folder"))?;
        folders.push(folder);
    }
    // A folder is either one skill or holds skills, and never both.
    let is_read = |path: &Path| {
        let own_skill = |folder: &PathBuf| folder.join("SKILL.md");
        let holds =
            |folder: &PathBuf| path.ancestors().nth(2) == Some(folder) && !root.join(own_skill(folder)).is_file();
        folders.iter().any(|folder| own_skill(folder) == path || holds(folder))
    };
    plugin.skills = skills::find_all(root, &folders, |path| {
        require(is_read(path), || "the manifest's `skills` does not name its folder".to_owned())
    });
    for skill in plugin.skills.iter().filter(|skill| skill.unlisted.is_none()) {
        reading::skill(root, Path::new(&skill.path))?;
    }
    servers::add_other(plugin, root, manifest)
}

/// Reads one path or a list of paths. The host ignores every other value.
pub(super) fn paths(declared: Option<&Value>) -> Vec<&str> {
    let entries = declared.map_or(&[][..], files::one_or_many);
    entries.iter().filter_map(Value::as_str).filter(|path| !path.trim().is_empty()).collect()
}
