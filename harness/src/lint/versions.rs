//! Finds manifests of one plugin that disagree on its version.

use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

const MARKETPLACE: &str = "marketplace.json";

/// Names the first two manifests whose versions differ.
///
/// `root` is the folder of the plugin called `name`. `folder` is the same folder, or a marketplace around it.
pub fn version_conflict(folder: &Path, root: &Path, name: &str) -> Option<String> {
    let mut manifests = manifests_in(root);
    if root != folder {
        manifests.extend(manifests_in(folder).into_iter().filter(|file| file.ends_with(MARKETPLACE)));
    }
    let mut versions = Vec::new();
    for file in &manifests {
        if let Some(version) = version_in(file, name) {
            versions.push((file.strip_prefix(folder).unwrap_or(file).display(), version));
        }
    }
    let (first_file, first) = versions.first()?;
    let (other_file, other) = versions.iter().find(|(_, version)| version != first)?;
    Some(format!("`{first_file}` says version {first}, and `{other_file}` says {other}"))
}

/// Returns the manifests in `folder`, and in its hidden folders such as `.codex-plugin`.
fn manifests_in(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).max_depth(2).sort_by_file_name().into_iter().flatten();
    entries.filter(is_manifest).map(DirEntry::into_path).collect()
}

fn is_manifest(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let folder_name = entry.path().parent().and_then(Path::file_name).unwrap_or_default();
    let is_in_place = entry.depth() == 1 || folder_name.to_string_lossy().starts_with('.');
    is_in_place && (name.ends_with("plugin.json") || name == "package.json" || name == MARKETPLACE)
}

/// Returns the version that a manifest or a marketplace gives for the plugin called `name`.
fn version_in(file: &Path, name: &str) -> Option<String> {
    let manifest: Value = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
    let plugin = match manifest["plugins"].as_array() {
        Some(listed) => listed.iter().find(|plugin| plugin["name"] == name)?,
        None => &manifest,
    };
    plugin["version"].as_str().map(str::to_owned)
}
