//! Pi. This module checks a package's files. The real Pi decides whether the entry file loads.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::common::{files, skills};
use super::{Host, LoadError, Unknowns};
use crate::model::{
    ConfigKey, ConfigPlace, EndOfTurn, EnginePlace, Evidence, Feature, HostInfo, LoadedPlugin, Promises, Store,
    folder_name,
};

pub struct Pi;

const MANIFEST: &str = "package.json";
const INFO: HostInfo = HostInfo {
    id: "pi",
    name: "Pi",
    programs: &["pi"],
    evidence: Evidence::Run,
    version: "1.11.0",
    marker_files: &[],
    features: &[Feature::Turns, Feature::InheritedEnv, Feature::BareHandOff],
};

impl Host for Pi {
    fn info(&self) -> &'static HostInfo {
        &INFO
    }

    fn fits(&self, folder: &Path) -> bool {
        files::object(folder, MANIFEST).is_ok_and(|manifest| manifest.contains_key("pi"))
    }

    fn promises(&self) -> Promises {
        Promises {
            store: Store::WriteOrHandOff,
            end_of_turn: EndOfTurn::ContinuesOrBackground,
            titles_only: true,
            config_keys: vec![ConfigKey::Rsrs],
            config_places: vec![ConfigPlace::Options],
            engine_places: vec![EnginePlace::Config, EnginePlace::Path],
            ..Promises::default()
        }
    }

    /// Loads the package. Pi needs no manifest, and ignores a manifest that it cannot read.
    fn load(&self, folder: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let (manifest, plugin) = files::manifest(folder, &[MANIFEST]).unwrap_or_default();
        let resources = manifest.get("pi").and_then(Value::as_object).cloned().unwrap_or_default();
        let entries = resources.get("extensions").and_then(files::strings).unwrap_or_default();
        let is_pattern = |entry: &str| entry.starts_with(['!', '+', '-']) || entry.contains(['*', '?', '{', '[']);
        let missing = entries.into_iter().filter(|entry| !is_pattern(entry) && !folder.join(entry).exists());
        Ok(LoadedPlugin {
            dropped_hooks: missing
                .map(|entry| format!("the entry `{entry}` does not exist, and Pi skips it without a message"))
                .collect(),
            skills: skills::declared_or_default(folder, &resources, unknowns),
            ..plugin
        })
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new("pi-packages").join(folder_name(&plugin.name))
    }
}
