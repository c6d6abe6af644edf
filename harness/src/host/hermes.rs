//! Hermes, which imports a memory provider from a folder. `drivers/hermes.py` makes the calls that Hermes would make.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use semver::{Version, VersionReq};
use serde_json::{Map, Value, json};

use super::common::files::{self, require};
use super::{Driver, Host, ImportingHost, InstalledPlugin, Interpreter, LoadError, Unknowns};
use crate::model::{
    ConfigKey, ConfigPlace, EndOfTurn, Evidence, Feature, HostInfo, LoadedPlugin, Promises, RuntimeUse, Store,
    folder_name,
};

pub struct Hermes;

const HOME: &str = ".hermes";
const ENTRY: &str = "__init__.py";
const SEARCHED_CHARACTERS: usize = 8192;
const RECORDED_VERSION: Version = Version::new(0, 19, 0);

impl Host for Hermes {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "hermes",
            name: "Hermes",
            programs: &["hermes", "hermes-agent"],
            evidence: Evidence::Run,
            version: "0.19.0",
            marker_files: &["plugin.yaml"],
            features: &[Feature::Turns, Feature::InheritedEnv, Feature::BareHandOff],
        }
    }

    fn promises(&self) -> Promises {
        let mut common = Promises::common(Store::WriteOrHandOff, "RESPITE_RSRS");
        common.config_keys.retain(|key| *key != ConfigKey::Log);
        Promises {
            end_of_turn: EndOfTurn::LaterPrompt,
            titles_only: false,
            install_command: false,
            log: false,
            config_places: vec![ConfigPlace::HostFile],
            runtime: RuntimeUse::Variable,
            ..common
        }
    }

    fn load(&self, root: &Path, _: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let head: String = files::text(root, ENTRY)?.chars().take(SEARCHED_CHARACTERS).collect();
        require(head.contains("MemoryProvider") || head.contains("register_memory_provider"), || {
            format!(
                "the first {SEARCHED_CHARACTERS} characters of `{ENTRY}` hold neither `MemoryProvider` nor \
                 `register_memory_provider`"
            )
        })?;
        Ok(LoadedPlugin {
            name: folder_name(&manifest_value(root, "name").unwrap_or("respire".to_owned())),
            version: manifest_value(root, "version"),
            manifest: ENTRY.to_owned(),
            ..LoadedPlugin::default()
        })
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(HOME).join("plugins").join(&plugin.name)
    }

    fn importing(&self) -> Option<&dyn ImportingHost> {
        Some(self)
    }
}

impl ImportingHost for Hermes {
    fn driver(&self) -> &'static Driver {
        &Driver {
            interpreters: &[Interpreter::PYTHON],
            files: &[
                ("hermes.py", include_str!("../../drivers/hermes.py")),
                ("hermes_loader.py", include_str!("../../drivers/hermes_loader.py")),
            ],
            shared: false,
        }
    }

    fn config_file(&self, installed: &InstalledPlugin) -> Option<PathBuf> {
        Some(installed.home.join(HOME).join("respire.json"))
    }

    fn env(&self, installed: &InstalledPlugin) -> BTreeMap<String, String> {
        [("HERMES_HOME".to_owned(), installed.home.join(HOME).display().to_string())].into()
    }

    /// Tells the driver which version to emulate. If the plugin excludes the recorded version, the driver follows the
    /// source code of later versions.
    fn setup(&self, installed: &InstalledPlugin, _: Map<String, Value>, _: &Unknowns) -> Value {
        let required =
            manifest_value(&installed.root, "requires_hermes").and_then(|text| VersionReq::parse(&text).ok());
        json!({"later": required.is_some_and(|required| !required.matches(&RECORDED_VERSION))})
    }
}

/// Returns a top-level scalar of `plugin.yaml`. The host loads a provider even if that file is invalid.
fn manifest_value(root: &Path, key: &str) -> Option<String> {
    let text = files::text(root, "plugin.yaml").ok()?;
    let value =
        text.trim_start_matches('\u{feff}').lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
    Some(value.split(" #").next()?.trim().trim_matches(['"', '\'']).to_owned()).filter(|value| !value.is_empty())
}
