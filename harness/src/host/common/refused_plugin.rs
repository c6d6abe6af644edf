//! A plugin that the emulated loader refuses, read as far as is needed to give it to the real host anyway.

use std::path::{Path, PathBuf};

use super::files::{self, Bom};
use super::skills;
use crate::model::{HostInfo, LoadedPlugin};
use crate::plugin::{has_ending, own_files};

/// The most texts that may be the plugin's standing text.
const MAX_TEXTS: usize = 50;

/// Returns the plugin's place, name, version and skills, without hooks.
///
/// Its standing text is every text that a host could give the model. Only a text that the model gets will count.
pub fn outline(host: &HostInfo, folder: &Path) -> LoadedPlugin {
    let (subfolder, manifest_file) = find_manifest(host, folder).unwrap_or_default();
    let root = folder.join(&subfolder);
    let manifest = files::object_with(&root, manifest_file, Bom::Skipped).unwrap_or_default();
    let mut standing_text = Vec::new();
    for (key, value) in &manifest {
        if key.to_lowercase().contains("prompt") {
            standing_text.extend(value.as_str().map(str::to_owned));
        }
    }
    for file in own_files(&root).filter(|file| has_ending(file, &["md", "txt"])).take(MAX_TEXTS) {
        standing_text.extend(std::fs::read_to_string(file));
    }
    standing_text.retain(|text| text.split_whitespace().count() > 3);
    LoadedPlugin {
        name: files::string(&manifest, "name").unwrap_or("plugin").to_owned(),
        version: files::string(&manifest, "version").map(str::to_owned),
        manifest: manifest_file.to_owned(),
        skills: skills::find_all(&root, &[], |_| Ok(())),
        subfolder,
        standing_text,
        ..LoadedPlugin::default()
    }
}

/// Returns the folder nearest to the top that has one of the host's manifests, and that manifest's path in it.
fn find_manifest(host: &HostInfo, folder: &Path) -> Option<(PathBuf, &'static str)> {
    let manifests = host.marker_files.iter().chain([&".claude-plugin/plugin.json"]);
    let mut found = Vec::new();
    for manifest in manifests.filter(|file| !file.ends_with("marketplace.json")) {
        for file in own_files(folder).filter(|file| file.ends_with(manifest)) {
            let root = file.ancestors().nth(Path::new(manifest).components().count())?;
            found.push((root.strip_prefix(folder).ok()?.to_owned(), *manifest));
        }
    }
    found.into_iter().min_by_key(|(subfolder, _)| subfolder.components().count())
}
