//! The hosts that can be run without an account, and the mode in which each host is played.

use std::path::{Path, PathBuf};

use super::{LiveHost, LivePlayer, Program, RealOnlyHost};
use crate::host::Host;
use crate::host::codex::load::Codex;
use crate::host::kimi::load::Kimi;
use crate::host::minimax::load::MiniMax;
use crate::host::pi::Pi;
use crate::host::workbuddy::load::WorkBuddy;
use crate::model::Mode;
use crate::play::{PlayContext, PlayError, Player};
use crate::sandbox::Sandbox;

/// Returns how to run the real program of a host that is also emulated.
pub fn live_host(host: &dyn Host) -> Option<&'static dyn LiveHost> {
    let all: [(&dyn Host, &'static dyn LiveHost); 4] =
        [(&Kimi, &Kimi), (&MiniMax, &MiniMax), (&WorkBuddy, &WorkBuddy), (&Codex, &Codex)];
    all.into_iter().find(|(known, _)| known.info().id == host.info().id).map(|(_, live)| live)
}

/// Returns how to run a host that is never emulated.
fn real_only_host(host: &dyn Host) -> Option<&'static dyn RealOnlyHost> {
    if host.info().id == Pi.info().id { Some(&Pi) } else { None }
}

/// Whether the real host is run even without `--live`.
pub fn always_plays_itself(host: &dyn Host) -> bool {
    real_only_host(host).is_some()
}

/// Returns the real host's program, if the harness can run it.
pub fn program_of(host: &dyn Host) -> Option<Program> {
    live_host(host).map(LiveHost::program).or(real_only_host(host).map(RealOnlyHost::program))
}

/// Returns the mode in which `host` is played. `program` is the path of the real host, if that is to be run.
pub fn mode_of(host: &dyn Host, program: Option<PathBuf>) -> Mode {
    match program {
        Some(program) => Mode::Real { program, observes_hooks: always_plays_itself(host) },
        None if host.importing().is_some() => Mode::Driver,
        None => Mode::Emulated,
    }
}

/// Installs the plugin in the real host.
pub fn install(program: &Path, context: &PlayContext, sandbox: &Sandbox) -> Result<Box<dyn Player>, PlayError> {
    if let Some(host) = real_only_host(context.host) {
        return host.install(program, context, sandbox);
    }
    let PlayContext { host, plugin, staged, .. } = *context;
    Ok(Box::new(LivePlayer::install(host, program, plugin, &staged.folder, sandbox)?))
}
