//! AstrBot, a chat bot that imports a plugin from a folder. `drivers/astrbot_host.py` emulates its message pipeline.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use yaml_rust2::YamlLoader;

use super::common::files::{self, require};
use super::{Driver, Host, ImportingHost, InstalledPlugin, Interpreter, LoadError, Unknowns};
use crate::engine::openviking::{ADMIN_KEY, URL_VARIABLE};
use crate::model::{ConfigPlace, Evidence, Feature, HostInfo, LoadedPlugin, Promises, folder_name};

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
            features: &[Feature::Turns, Feature::InheritedEnv, Feature::Chats],
        }
    }

    fn promises(&self) -> Promises {
        Promises {
            profile: false,
            chat_settings: true,
            config_places: vec![ConfigPlace::Options],
            ..Promises::openviking()
        }
    }

    fn load(&self, root: &Path, _: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        require(root.join(ENTRY).is_file(), || format!("there is no `{ENTRY}`"))?;
        let text = |file| files::text(root, file).unwrap_or_default().trim_start_matches('\u{feff}').to_owned();
        let metadata = YamlLoader::load_from_str(&text(METADATA)).unwrap_or_default();
        let declared = |key: &str| metadata.first()?[key].as_str().map(str::to_owned);
        Ok(LoadedPlugin {
            name: folder_name(&declared("name").unwrap_or("plugin".to_owned())).replace('.', "_"),
            version: declared("version"),
            manifest: METADATA.to_owned(),
            requirements: text("requirements.txt").lines().map(str::to_owned).collect(),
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
            ],
            shared: true,
        }
    }

    fn setup(&self, installed: &InstalledPlugin, mut options: Map<String, Value>, _: &Unknowns) -> Value {
        options.insert("ov_base_url".to_owned(), json!(installed.env.get(URL_VARIABLE)));
        options.insert("ov_admin_api_key".to_owned(), ADMIN_KEY.into());
        options.into()
    }
}
