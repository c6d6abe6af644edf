//! Magpie, a model gateway whose plugins edit requests. `drivers/magpie.mjs` emulates the gateway and the agent that
//! sends requests to it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::common::files::{self, require};
use super::{Driver, Host, ImportingHost, InstalledPlugin, Interpreter, LoadError, Unknowns};
use crate::model::{
    ConfigKey, ConfigPlace, EndOfTurn, Evidence, Feature, HostInfo, LoadedPlugin, Promises, RuntimeUse, Store,
    folder_name,
};

pub struct Magpie;

const MANIFEST: &str = "package.json";

impl Host for Magpie {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "magpie",
            name: "Magpie",
            programs: &["magpie"],
            evidence: Evidence::Source,
            version: "commit 8682500",
            marker_files: &["respire.hooks.mjs"],
            features: &[Feature::Turns, Feature::BareHandOff, Feature::Gateway],
        }
    }

    fn promises(&self) -> Promises {
        Promises {
            store: Store::HandOff,
            end_of_turn: EndOfTurn::Background,
            config_keys: vec![ConfigKey::RecallLimit],
            config_places: vec![ConfigPlace::Options],
            runtime: RuntimeUse::Option,
            ..Promises::default()
        }
    }

    fn load(&self, root: &Path, _: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let (_, plugin) = files::manifest(root, &[MANIFEST])?;
        let entry = entry(root).ok_or(format!("`{MANIFEST}` has no `magpie.hooks`"))?;
        require(root.join(&entry).is_file(), || format!("`magpie.hooks` names `{entry}`, which does not exist"))?;
        Ok(plugin)
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(".magpie/plugins").join(folder_name(&plugin.name))
    }

    fn importing(&self) -> Option<&dyn ImportingHost> {
        Some(self)
    }
}

impl ImportingHost for Magpie {
    fn driver(&self) -> &'static Driver {
        &Driver {
            interpreters: &[Interpreter::BUN, Interpreter::NODE],
            files: &[("magpie.mjs", include_str!("../../drivers/magpie.mjs"))],
            shared: true,
        }
    }

    /// Switches off Bun's crash reports and its cache of compiled files.
    fn env(&self, _: &InstalledPlugin) -> BTreeMap<String, String> {
        let variables = [("DO_NOT_TRACK", "1"), ("BUN_RUNTIME_TRANSPILER_CACHE_PATH", "0")];
        variables.map(|(name, value)| (name.to_owned(), value.to_owned())).into()
    }

    /// Returns the entry file and the saved options. The host applies only options that the user saved. We assume that
    /// the user opened the editor, which shows the manifest's options, and saved them.
    fn setup(&self, installed: &InstalledPlugin, options: Map<String, Value>, _: &Unknowns) -> Value {
        let mut saved = magpie_section(&installed.root)["options"].as_object().cloned().unwrap_or_default();
        if options.contains_key("review_model_url") {
            saved.insert("generationModel".to_owned(), json!("mock"));
        }
        saved.extend(options.into_iter().map(|(key, value)| (option_name(&key), value)));
        json!({"entry": entry(&installed.root), "options": saved})
    }
}

fn magpie_section(root: &Path) -> Value {
    files::object(root, MANIFEST).ok().and_then(|mut manifest| manifest.remove("magpie")).unwrap_or_default()
}

fn entry(root: &Path) -> Option<String> {
    let hooks = magpie_section(root)["hooks"].as_str()?.trim().trim_start_matches('/').to_owned();
    if hooks.is_empty() { None } else { Some(hooks) }
}

fn option_name(key: &str) -> String {
    match key {
        "recall_limit" => "limit".to_owned(),
        "review_model_url" => "generationBaseUrl".to_owned(),
        _ => heck::AsLowerCamelCase(key).to_string(),
    }
}
