//! What one play is made of, and which way of playing its host that calls for.

use std::path::Path;
use std::sync::Arc;

use super::driven::DrivenPlayer;
use super::live::LivePlayer;
use super::{Emulation, PlayError, Player, reviewer};
use crate::host::{Doubts, Host, Loaded};
use crate::plugin::{EndOfTurn, Promises, Staged};
use crate::sandbox::Sandbox;
use crate::sandbox::processes::Family;
use crate::scenario::Scenario;

/// Everything that one play of a scenario needs.
pub struct Production<'a> {
    pub host: &'static dyn Host,
    pub plugin: &'a Loaded,
    /// The plugin's root.
    pub staged: &'a Staged,
    pub promises: &'a Promises,
    /// The real host's program, if the play is live.
    pub live: Option<&'a Path>,
    pub scenario: &'a Scenario,
    pub seed: u64,
    pub doubts: Arc<Doubts>,
    pub family: Family,
    /// Loopback is the sandbox's own.
    pub private_network: bool,
    /// Leaves a script beside each hook run that runs it again.
    pub keeps_replays: bool,
    /// Told, before each step and during a long one, whether it is only waiting.
    pub on_step: &'a dyn Fn(bool),
}

impl Production<'_> {
    pub(super) fn install(&self, sandbox: &Sandbox) -> Result<Box<dyn Player>, PlayError> {
        if self.promises.end_of_turn == EndOfTurn::Background && self.host.hooks().is_some() {
            reviewer::install(sandbox)?;
        }
        if let Some((host, program)) = self.host.real_only().zip(self.live) {
            return host.install(program, self, sandbox);
        }
        if let Some(program) = self.live {
            return Ok(Box::new(LivePlayer::install(self.host, program, self.plugin, &self.staged.folder, sandbox)?));
        }
        if let Some(host) = self.host.driven() {
            return Ok(Box::new(DrivenPlayer::install(host, self, sandbox)?));
        }
        let mut emulation = Emulation::install(self.host, self.plugin, self.staged, sandbox, self.doubts.clone())?;
        emulation.keeps_replays = self.keeps_replays;
        Ok(Box::new(emulation))
    }
}
