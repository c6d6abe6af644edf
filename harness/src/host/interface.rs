//! What every host tells the harness, however it runs its plugins.

use std::path::{Path, PathBuf};

use super::{Doubts, DrivenHost, Facts, HookHost, Launch, LoadError, Loaded, Server, Site, kit};
use crate::play::live::{LiveHost, Program, RealOnlyHost};
use crate::plugin::Promises;

pub trait Host: Sync {
    fn facts(&self) -> &'static Facts;

    /// Whether `folder` was made for this host.
    fn fits(&self, folder: &Path) -> bool {
        self.facts().signs.iter().any(|sign| folder.join(sign).is_file())
    }

    /// What a plugin is held to unless it says otherwise.
    fn promises(&self) -> Promises;

    /// The same for a plugin whose engine is OpenViking.
    fn openviking_promises(&self) -> Promises {
        Promises::openviking()
    }

    /// Reads the folder as the host does, with its silent refusals.
    fn load(&self, folder: &Path, doubts: &Doubts) -> Result<Loaded, LoadError>;

    /// Where the host runs the plugin from, relative to HOME.
    fn root(&self, plugin: &Loaded) -> PathBuf;

    /// What the host does to its copy of the plugin.
    fn finish_install(&self, _root: &Path) -> std::io::Result<()> {
        Ok(())
    }

    /// The plugin's data folder, relative to HOME, if the host gives it one.
    fn data(&self, _plugin: &Loaded) -> Option<PathBuf> {
        None
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        None
    }

    /// How to stand in for it, if it imports its plugins.
    fn driven(&self) -> Option<&dyn DrivenHost> {
        None
    }

    /// How to run the real host, if it runs without an account.
    fn live(&self) -> Option<&dyn LiveHost> {
        None
    }

    /// How to play it, if nothing stands in for the real host.
    fn real_only(&self) -> Option<&dyn RealOnlyHost> {
        None
    }

    /// The real host's program, if it can play.
    fn real_program(&self) -> Option<Program> {
        self.live().map(LiveHost::program).or(self.real_only().map(RealOnlyHost::program))
    }

    fn launch_server(&self, server: &Server, site: &Site, doubts: &Doubts) -> Launch {
        kit::servers::launch_undocumented(server, site, doubts)
    }
}
