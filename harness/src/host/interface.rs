//! The interface that every host has, whichever way it runs its plugins.

use std::path::{Path, PathBuf};

use super::{DescribedHost, HookHost, ImportingHost, InstalledPlugin, Launch, LoadError, Unknowns, common};
use crate::engine;
use crate::model::EngineKind;
use crate::model::{HostInfo, LoadedPlugin, Promises, Server};

/// A program that loads and runs plugins.
pub trait Host: Sync {
    fn info(&self) -> &'static HostInfo;

    /// Whether `folder` was made for this host.
    fn fits(&self, folder: &Path) -> bool {
        self.info().marker_files.iter().any(|file| folder.join(file).is_file())
    }

    /// Returns the promises that a plugin is tested against, unless its config overrides them.
    fn promises(&self) -> Promises;

    /// Returns the default promises of a plugin for `engine`, or `None` if this host cannot judge such a plugin.
    fn promises_for(&self, engine: EngineKind) -> Option<Promises> {
        usual_promises_for(self.promises(), engine)
    }

    /// Loads the folder as the host does. The result includes what the real host refuses or drops without a message.
    fn load(&self, folder: &Path, unknowns: &Unknowns) -> Result<LoadedPlugin, LoadError>;

    /// Returns the folder that the host runs the plugin from, relative to HOME.
    fn root(&self, plugin: &LoadedPlugin) -> PathBuf;

    /// Makes the changes that the host makes to its copy of the plugin.
    fn finish_install(&self, _root: &Path) -> std::io::Result<()> {
        Ok(())
    }

    /// Returns the plugin's data folder relative to HOME, if the host provides one.
    fn data(&self, _plugin: &LoadedPlugin) -> Option<PathBuf> {
        None
    }

    /// Returns the hook interface, if the host runs hooks as commands.
    fn hooks(&self) -> Option<&dyn HookHost> {
        None
    }

    /// Returns the driver interface, if the host imports its plugins.
    fn importing(&self) -> Option<&dyn ImportingHost> {
        None
    }

    /// Returns the description, if the host is described in a folder. Its script then loads the plugin.
    fn described(&self) -> Option<&DescribedHost> {
        None
    }

    /// Returns the process that the host starts for an MCP server.
    fn launch_server(&self, server: &Server, installed: &InstalledPlugin, unknowns: &Unknowns) -> Launch {
        common::servers::launch_undocumented(server, installed, unknowns)
    }
}

/// Returns `host_promises` if they are for `engine`. Otherwise returns the promises that `engine` has on any host.
pub(super) fn usual_promises_for(host_promises: Promises, engine: EngineKind) -> Option<Promises> {
    if host_promises.engine == engine {
        return Some(host_promises);
    }
    engine::profile(engine).promises_on_any_host.map(|promises| promises())
}
