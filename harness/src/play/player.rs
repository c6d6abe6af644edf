//! The interface between the director and a way of playing a host.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use crate::engine::EngineError;
use crate::host::InstalledPlugin;
use crate::model::Observed;
use crate::scenario::Action;
use crate::scenario::Start;

/// A host with the plugin installed.
pub trait Player {
    fn installed(&self) -> &InstalledPlugin;

    /// Starts the host with the environment `env`. `uuid` is the same whenever the scenario means the same session.
    fn open(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<Box<dyn Session>, PlayError>;

    /// How many reviews the plugin has asked the player's own model for since the last time.
    fn take_reviews(&self) -> usize {
        0
    }

    /// Lets the host exit after the last step, if the plugin has a part in that.
    fn close(&self) -> Result<Option<Observed>, PlayError> {
        Ok(None)
    }
}

pub trait Session: Send {
    fn act(&mut self, action: &Action) -> Result<Observed, PlayError>;

    /// Has `file` made when the next turn is over, before the `async` hooks that still run are awaited.
    fn signal_turn_end(&mut self, _file: PathBuf) {}

    /// Ends the host ahead of the drop. The session is not acted in again.
    fn end(&mut self) {}
}

/// The harness's own failure, never the plugin's.
#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error("the sandbox failed: {0}")]
    Sandbox(#[from] io::Error),
    #[error("{0}")]
    Host(String),
    #[error("this host cannot play such a step")]
    Unplayable,
    #[error("the real host refuses to install the plugin: {0}")]
    Refused(String),
}
