//! The inputs for playing one scenario, and the choice of the player.

use std::sync::Arc;

use super::driver::DriverPlayer;
use super::real;
use super::{HookPlayer, OtherInstalls, PlayError, Player, fake_codex};
use crate::host::{Host, Unknowns};
use crate::model::{EndOfTurn, LoadedPlugin, Mode, Promises};
use crate::os::processes::ProcessTree;
use crate::plugin::Staged;
use crate::sandbox::Sandbox;
use crate::scenario::Scenario;

/// Everything that is needed to play a scenario once.
#[derive(Clone)]
pub struct PlayContext<'a> {
    pub host: &'static dyn Host,
    pub plugin: &'a LoadedPlugin,
    /// The copy of the plugin to install from.
    pub staged: &'a Staged,
    /// What is installed in place of `plugin` on each other machine of the scenario.
    pub other_installs: &'a OtherInstalls,
    pub promises: &'a Promises,
    pub mode: &'a Mode,
    pub scenario: &'a Scenario,
    pub seed: u64,
    pub unknowns: Arc<Unknowns>,
    pub process_tree: ProcessTree,
    /// Whether the sandbox has its own loopback network.
    pub private_network: bool,
    /// Whether to write, for each hook run, a script that repeats the run.
    pub keeps_replays: bool,
    /// The function that is told the current activity, before each step and during a long step.
    pub on_activity: &'a dyn Fn(Activity),
}

/// Whether a scenario needs a core at the moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Working,
    Waiting,
}

impl PlayContext<'_> {
    /// Installs the plugin in `sandbox`, and returns the player for this mode.
    pub(super) fn install(&self, sandbox: &Sandbox) -> Result<Box<dyn Player>, PlayError> {
        if self.promises.end_of_turn == EndOfTurn::Background && self.host.hooks().is_some() {
            fake_codex::install(sandbox)?;
        }
        match self.mode {
            Mode::Real { program, .. } => real::install(program, self, sandbox),
            Mode::Driver => {
                let host = self.host.importing().ok_or(PlayError::Unplayable)?;
                Ok(Box::new(DriverPlayer::install(host, self, sandbox)?))
            }
            Mode::Emulated => {
                let mut emulation =
                    HookPlayer::install(self.host, self.plugin, self.staged, sandbox, self.unknowns.clone())?;
                emulation.keeps_replays = self.keeps_replays;
                Ok(Box::new(emulation))
            }
        }
    }
}
