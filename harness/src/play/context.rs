//! What one play is made of, and which way of playing its host that calls for.

use std::sync::Arc;

use super::driver::DriverPlayer;
use super::real;
use super::{HookPlayer, PlayError, Player, fake_codex};
use crate::host::{Host, Unknowns};
use crate::model::Mode;
use crate::model::{EndOfTurn, LoadedPlugin, Promises};
use crate::os::processes::ProcessTree;
use crate::plugin::Staged;
use crate::sandbox::Sandbox;
use crate::scenario::Scenario;

/// Everything that one play of a scenario needs.
pub struct PlayContext<'a> {
    pub host: &'static dyn Host,
    pub plugin: &'a LoadedPlugin,
    /// The plugin's root.
    pub staged: &'a Staged,
    pub promises: &'a Promises,
    pub mode: &'a Mode,
    pub scenario: &'a Scenario,
    pub seed: u64,
    pub unknowns: Arc<Unknowns>,
    pub process_tree: ProcessTree,
    /// Loopback is the sandbox's own.
    pub private_network: bool,
    /// Leaves a script beside each hook run that runs it again.
    pub keeps_replays: bool,
    /// Told, before each step and during a long one, whether it is only waiting.
    pub on_step: &'a dyn Fn(bool),
}

impl PlayContext<'_> {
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
