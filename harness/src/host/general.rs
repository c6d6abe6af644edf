//! The host `general`, which stands for any client of Agent Plugins 1.0.

use std::path::{Path, PathBuf};

use super::common::{agent_plugins, files};
use super::{Host, InstalledPlugin, Launch, LoadError, Unknowns};
use crate::model::{ConfigKey, ConfigPlace, EnginePlace, Evidence, Feature, HostInfo, LoadedPlugin, Promises, Server};

pub struct General;

impl Host for General {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "general",
            name: "any Agent Plugins client",
            programs: &[],
            evidence: Evidence::Specification,
            version: "1.0.0",
            marker_files: &["plugin.json"],
            features: &[Feature::ServerData],
        }
    }

    /// Whether `plugin.json` names the specification. The file name is not enough, because other hosts use it too.
    fn fits(&self, folder: &Path) -> bool {
        files::text(folder, "plugin.json").is_ok_and(|manifest| manifest.contains("agent-plugins.org"))
    }

    fn promises(&self) -> Promises {
        Promises {
            mcp: true,
            inject: true,
            config_keys: vec![ConfigKey::Rsrs],
            config_places: vec![ConfigPlace::Data],
            engine_places: vec![EnginePlace::Config, EnginePlace::Path],
            ..Promises::default()
        }
    }

    fn load(&self, root: &Path, _: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        Ok(agent_plugins::load(root)?)
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(".agent/plugins").join(&plugin.name)
    }

    fn data(&self, plugin: &LoadedPlugin) -> Option<PathBuf> {
        Some(Path::new(".agent/data").join(&plugin.name))
    }

    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, _: &Unknowns) -> Launch {
        agent_plugins::launch_server(server, installed)
    }
}
