//! AstrBot, a chat bot that imports a plugin from a folder. `drivers/astrbot_host.py` emulates its message pipeline.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use yaml_rust2::{Yaml, YamlLoader};

use super::common::files::{self, require};
use super::{Driver, Host, ImportingHost, InstalledPlugin, Interpreter, LoadError, Unknowns};
use crate::engine::openviking::{ADMIN_KEY, URL_VARIABLE};
use crate::model::{
    ConfigKey, ConfigPlace, EndOfTurn, EngineKind, EnginePlace, Evidence, Feature, HostInfo, LoadedPlugin, Promises,
    Store, folder_name,
};

pub struct AstrBot;

const ENTRY: &str = "main.py";
const METADATA: &str = "metadata.yaml";

impl Host for AstrBot {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "astrbot",
            name: "AstrBot",
            programs: &["astrbot"],
            evidence: Evidence::Run,
            version: "4.29.3",
            marker_files: &[METADATA],
            features: &[
                Feature::Turns,
                Feature::InheritedEnv,
                Feature::Chats,
                Feature::FleetingText,
                Feature::BareHandOff,
                Feature::ModelTools,
                Feature::NoShell,
            ],
        }
    }

    fn promises(&self) -> Promises {
        use {ConfigKey as Key, EnginePlace as At};
        Promises {
            end_of_turn: EndOfTurn::Nothing,
            install_command: false,
            log: false,
            owner_only: true,
            config_keys: vec![
                Key::Rsrs,
                Key::Enabled,
                Key::RecallLimit,
                Key::RecallThreshold,
                Key::MinPromptChars,
                Key::BudgetChars,
                Key::SessionRules,
            ],
            config_places: vec![ConfigPlace::Options],
            engine_places: vec![At::Config, At::Path, At::LocalBin, At::RsrsBin],
            ..Promises::common(Store::WriteOrHandOff, "RESPITE_RSRS")
        }
    }

    fn promises_for(&self, engine: EngineKind) -> Option<Promises> {
        Some(match engine {
            EngineKind::Rsrs => self.promises(),
            EngineKind::Openviking => Promises {
                profile: false,
                chat_settings: true,
                config_places: vec![ConfigPlace::Options],
                ..Promises::openviking()
            },
        })
    }

    fn load(&self, root: &Path, _: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        require(root.join(ENTRY).is_file(), || format!("there is no `{ENTRY}`"))?;
        let metadata = metadata_of(root);
        let declared = |key: &str| metadata[key].as_str().map(str::to_owned);
        Ok(LoadedPlugin {
            name: folder_name(&declared("name").unwrap_or("plugin".to_owned())).replace('.', "_"),
            version: declared("version"),
            manifest: METADATA.to_owned(),
            requirements: text_of(root, "requirements.txt").lines().map(str::to_owned).collect(),
            ..LoadedPlugin::default()
        })
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new("astrbot/data/plugins").join(&plugin.name)
    }

    fn importing(&self) -> Option<&dyn ImportingHost> {
        Some(self)
    }
}

impl ImportingHost for AstrBot {
    fn driver(&self) -> &'static Driver {
        &Driver {
            interpreters: &[Interpreter::PYTHON],
            files: &[
                ("astrbot_host.py", include_str!("../../drivers/astrbot_host.py")),
                ("astrbot_api.py", include_str!("../../drivers/astrbot_api.py")),
                ("astrbot_config.py", include_str!("../../drivers/astrbot_config.py")),
                ("astrbot_event.py", include_str!("../../drivers/astrbot_event.py")),
                ("astrbot_handlers.py", include_str!("../../drivers/astrbot_handlers.py")),
                ("astrbot_tools.py", include_str!("../../drivers/astrbot_tools.py")),
            ],
            shared: true,
        }
    }

    /// Returns the settings as the user would enter them, and the facts of `metadata.yaml` that the driver needs.
    fn setup(&self, installed: &InstalledPlugin, mut options: Map<String, Value>, _: &Unknowns) -> Value {
        if let Some(url) = installed.env.get(URL_VARIABLE) {
            options.insert("ov_base_url".to_owned(), json!(url));
            options.insert("ov_admin_api_key".to_owned(), ADMIN_KEY.into());
        }
        // The host ignores the whole file if one of the required fields is missing.
        let metadata = metadata_of(&installed.root);
        let declared = |key: &str| metadata[key].as_str();
        let is_valid = ["name", "version", "author"].into_iter().all(|key| declared(key).is_some())
            && declared("desc").or(declared("description")).is_some();
        let required = if is_valid { declared("astrbot_version") } else { None };
        json!({"settings": options, "version": self.info().version, "required_version": required})
    }
}

fn text_of(root: &Path, file: &str) -> String {
    files::text(root, file).unwrap_or_default().trim_start_matches('\u{feff}').to_owned()
}

/// Returns the first document of `metadata.yaml`. It is null if the file is missing or invalid.
fn metadata_of(root: &Path) -> Yaml {
    let documents = YamlLoader::load_from_str(&text_of(root, METADATA)).unwrap_or_default();
    documents.into_iter().next().unwrap_or(Yaml::Null)
}
