//! The comparison of an emulated loader with a real one, for a host that cannot play a turn.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Agreement, Files, write_files};
use crate::host::{Assume, Host, Unknowns};
use crate::model::{Event, LoadedPlugin};
use crate::play::PlayError;
use crate::play::real::real_loader;
use crate::sandbox::Sandbox;

/// What the real loader and the emulated one make of a plugin.
#[derive(Debug, Serialize, Deserialize)]
pub struct LoaderComparison {
    /// The event of each hook that the real loader found, or `None` if it refuses the plugin.
    pub real: Option<Vec<Event>>,
    pub agrees_in_worst_case: bool,
    pub agrees_in_best_case: bool,
    /// The result of the emulated loader in the best case, in words.
    pub emulated: String,
}

impl LoaderComparison {
    /// Loads the plugin in `folder` with the emulated loader, and compares that with the `real` result.
    pub fn with(real: Option<Vec<Event>>, host: &dyn Host, folder: &Path) -> Self {
        let worst_case = host.load(folder, &Unknowns::new(Assume::Worst));
        let best_case = host.load(folder, &Unknowns::new(Assume::Best));
        Self {
            agrees_in_worst_case: agrees(worst_case.as_ref().ok(), real.as_deref()),
            agrees_in_best_case: agrees(best_case.as_ref().ok(), real.as_deref()),
            emulated: match best_case {
                Ok(plugin) => format!("{} hooks; dropped: {:?}", plugin.hooks.len(), plugin.dropped_hooks),
                Err(why) => format!("refused: {why}"),
            },
            real,
        }
    }

    pub fn agreement(&self) -> Agreement {
        match (self.agrees_in_worst_case, self.agrees_in_best_case) {
            (true, true) => Agreement::Agrees,
            (true, false) => Agreement::Settles(Assume::Worst),
            (false, true) => Agreement::Settles(Assume::Best),
            (false, false) => Agreement::Differs,
        }
    }
}

/// Gives `files` to the real loader and to the emulated one.
pub fn compare_loaders(
    host: &dyn Host,
    program: &Path,
    files: &Files,
    sandbox: &Sandbox,
) -> Result<LoaderComparison, PlayError> {
    let folder = sandbox.top.join("probe");
    write_files(files, &folder)?;
    let real = real_loader(host).ok_or(PlayError::Unplayable)?.declared_hooks(program, &folder, sandbox)?;
    Ok(LoaderComparison::with(real, host, &folder))
}

/// Whether both refuse the plugin, or both find the same hooks.
///
/// The real loader also lists a hook that a session will drop. So the emulation may lack one hook for each reason that
/// it gives, but it must not lack them all.
fn agrees(emulated: Option<&LoadedPlugin>, real: Option<&[Event]>) -> bool {
    let (Some(plugin), Some(real)) = (emulated, real) else { return emulated.is_none() && real.is_none() };
    for event in Event::ALL {
        if plugin.hooks_on(event).count() > real.iter().filter(|found| **found == event).count() {
            return false;
        }
    }
    real.len() <= plugin.hooks.len() + plugin.dropped_hooks.len() && real.is_empty() == plugin.hooks.is_empty()
}
