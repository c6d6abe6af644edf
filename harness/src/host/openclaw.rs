//! OpenClaw. A native plugin has two manifests, and is linked from a local folder.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::common::files::{self, require};
use super::{Driver, Host, ImportingHost, InstalledPlugin, Interpreter, LoadError, Unknowns};
use crate::model::{
    ConfigKey, ConfigPlace, EnginePlace, Evidence, Feature, HostInfo, LoadedPlugin, Promises, Store, folder_name,
};
use crate::plugin::has_ending;

pub struct OpenClaw;

const MANIFEST: &str = "openclaw.plugin.json";
const INFO: HostInfo = HostInfo {
    id: "openclaw",
    name: "OpenClaw",
    programs: &["openclaw"],
    evidence: Evidence::Run,
    version: "2026.9.6",
    marker_files: &[MANIFEST],
    features: &[
        Feature::Turns,
        Feature::InheritedEnv,
        Feature::BareHandOff,
        Feature::ChecksOptions,
        Feature::FleetingText,
    ],
};
const DRIVER: Driver = Driver {
    interpreters: &[Interpreter::NODE],
    files: &[
        ("openclaw/driver.mjs", include_str!("../../drivers/openclaw/driver.mjs")),
        ("openclaw/loader.mjs", include_str!("../../drivers/openclaw/loader.mjs")),
        ("openclaw/plugin-entry.mjs", include_str!("../../drivers/openclaw/plugin-entry.mjs")),
        ("host_stubs.mjs", include_str!("../../drivers/host_stubs.mjs")),
        ("resolver.mjs", include_str!("../../drivers/resolver.mjs")),
    ],
    shared: true,
};

impl Host for OpenClaw {
    fn info(&self) -> &'static HostInfo {
        &INFO
    }

    fn promises(&self) -> Promises {
        Promises {
            store: Store::HandOff,
            titles_only: true,
            install_command: true,
            config_keys: vec![ConfigKey::Enabled],
            config_places: vec![ConfigPlace::Options],
            engine_places: vec![EnginePlace::Path],
            ..Promises::default()
        }
    }

    fn load(&self, folder: &Path, _: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let (manifest, plugin) = files::manifest(folder, &[MANIFEST])?;
        let id = files::string(&manifest, "id").filter(|id| !id.trim().is_empty());
        let id = id.ok_or_else(|| format!("`{MANIFEST}` has no `id`"))?;
        require(manifest.get("configSchema").is_some_and(Value::is_object), || {
            format!("`{MANIFEST}` has no `configSchema`")
        })?;
        entry(folder)?;
        Ok(LoadedPlugin { name: id.to_owned(), ..plugin })
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(".openclaw/extensions").join(folder_name(&plugin.name))
    }

    fn importing(&self) -> Option<&dyn ImportingHost> {
        Some(self)
    }
}

impl ImportingHost for OpenClaw {
    fn driver(&self) -> &'static Driver {
        &DRIVER
    }

    fn setup(&self, installed: &InstalledPlugin, mut config: Map<String, Value>, _: &Unknowns) -> Value {
        let manifest = Value::Object(files::object(&installed.root, MANIFEST).unwrap_or_default());
        let package = Value::Object(files::object(&installed.root, "package.json").unwrap_or_default());
        let schema = &manifest["configSchema"];
        // A user cannot set a key that the schema forbids, because the host would then not start.
        config.retain(|key, _| schema["additionalProperties"] != false || schema["properties"].get(key).is_some());
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            if let Some(default) = property.get("default") {
                config.entry(key).or_insert(default.clone());
            }
        }
        let dependencies: Vec<_> = package["dependencies"].as_object().into_iter().flat_map(Map::keys).collect();
        let tools = files::strings(&manifest["contracts"]["tools"]).unwrap_or_default();
        json!({"entry": entry(&installed.root).ok(), "config": config, "tools": tools, "dependencies": dependencies})
    }
}

/// Returns the file that the host imports. For a TypeScript entry, the host prefers a compiled file even if that file
/// is out of date.
fn entry(root: &Path) -> Result<PathBuf, String> {
    let package = Value::Object(files::object(root, "package.json")?);
    let listed = ["runtimeExtensions", "extensions"].iter().find_map(|key| package["openclaw"][key][0].as_str());
    let listed = listed.ok_or("`package.json` has no `openclaw.extensions`")?;
    let source = files::inside(root, listed).ok_or_else(|| format!("the entry `{listed}` is outside the package"))?;
    let mut candidates = Vec::new();
    if has_ending(&source, &["ts", "mts", "cts"]) {
        let in_dist = Path::new("dist").join(source.strip_prefix("src").unwrap_or(&source));
        for place in [&in_dist, &source] {
            candidates.extend(["js", "mjs", "cjs"].map(|extension| place.with_extension(extension)));
        }
    }
    candidates.push(source);
    let found = candidates.into_iter().find(|file| root.join(file).is_file());
    found.ok_or_else(|| format!("the entry `{listed}` does not exist"))
}
