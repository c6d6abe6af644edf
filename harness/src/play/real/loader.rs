//! The interface of a real host of which only the plugin loader can be run without an account.

use std::path::Path;

use super::{ProbeLayout, Program};
use crate::host::Host;
use crate::host::qoder::load::Qoder;
use crate::model::Event;
use crate::play::PlayError;
use crate::sandbox::Sandbox;

pub trait RealLoader: Sync {
    fn program(&self) -> Program;

    fn probe_layout(&self) -> ProbeLayout;

    /// Installs the plugin in `folder`, and returns the event of each command hook that the host found in it. The host
    /// may still drop one of them in a session. Returns `None` if the host refuses the plugin.
    fn declared_hooks(&self, program: &Path, folder: &Path, sandbox: &Sandbox)
    -> Result<Option<Vec<Event>>, PlayError>;
}

/// Returns the real loader of `host`, if that is the only part of it that can be run.
pub fn real_loader(host: &dyn Host) -> Option<&'static dyn RealLoader> {
    if host.info().id == Qoder.info().id { Some(&Qoder) } else { None }
}
