//! What every host tells the harness, however it runs its plugins.

use std::path::{Path, PathBuf};

use super::{HookHost, ImportingHost, InstalledPlugin, Launch, LoadError, Unknowns, common};
use crate::engine;
use crate::model::EngineKind;
use crate::model::{HostInfo, LoadedPlugin, Promises, Server};

pub trait Host: Sync {
    fn info(&self) -> &'static HostInfo;

    /// Whether `folder` was made for this host.
    fn fits(&self, folder: &Path) -> bool {
        self.info().marker_files.iter().any(|sign| folder.join(sign).is_file())
    }

    /// What a plugin is held to unless it says otherwise.
    fn promises(&self) -> Promises;

    /// The default promises of a plugin for `engine`. `None` if this host cannot judge such a plugin.
    fn promises_for(&self, engine: EngineKind) -> Option<Promises> {
        usual_promises_for(self.promises(), engine)
    }

    /// Reads the folder as the host does, with its silent refusals.
    fn load(&self, folder: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, LoadError>;

    /// Where the host runs the plugin from, relative to HOME.
    fn root(&self, plugin: &LoadedPlugin) -> PathBuf;

    /// What the host does to its copy of the plugin.
    fn finish_install(&self, _root: &Path) -> std::io::Result<()> {
        Ok(())
    }

    /// The plugin's data folder, relative to HOME, if the host gives it one.
    fn data(&self, _plugin: &LoadedPlugin) -> Option<PathBuf> {
        None
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        None
    }

    /// How to stand in for it, if it imports its plugins.
    fn importing(&self) -> Option<&dyn ImportingHost> {
        None
    }

    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, unknowns: &Unknowns) -> Launch {
        common::servers::launch_undocumented(server, installed, unknowns)
    }
}

/// The host's `own` promises if they are for `engine`, and otherwise that engine's promises on any host.
pub(super) fn usual_promises_for(own: Promises, engine: EngineKind) -> Option<Promises> {
    if own.engine == engine {
        return Some(own);
    }
    engine::profile(engine).promises_on_any_host.map(|promises| promises())
}
