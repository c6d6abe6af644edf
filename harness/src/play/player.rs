//! The interface between the step runner and a way of playing a host.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use serde_json::Value;

use crate::engine::EngineError;
use crate::host::InstalledPlugin;
use crate::model::Observed;
use crate::scenario::{Action, Start, ToolStep};

/// The reason why a prompt was not delivered when the plugin has crashed or blocked the host's process.
pub(super) const HOST_LOST: &str = "the host's process ended or stopped responding";

/// A host with the plugin installed.
pub trait Player {
    fn installed(&self) -> &InstalledPlugin;

    /// Starts a session of the host with the environment `env`. The same `uuid` means the same session of the scenario.
    fn open(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<Box<dyn Session>, PlayError>;

    /// Returns how many reviews the plugin has requested from the player's own model since the last call.
    fn take_reviews(&self) -> usize {
        0
    }

    /// Lets the host exit after the last step. Returns what was observed, if the plugin takes part in the exit.
    fn close(&self) -> Result<Option<Observed>, PlayError> {
        Ok(None)
    }
}

/// One conversation with a host.
pub trait Session: Send {
    /// Performs one action, and returns what was observed.
    fn act(&mut self, action: &Action) -> Result<Observed, PlayError>;

    /// Gives a tool call of the model's to the tool hooks alone, and returns their reason if they deny it.
    ///
    /// Only an emulated command-hook host can do this. The others deny nothing.
    fn denial_of(&mut self, _tool: &ToolStep) -> Result<Option<String>, PlayError> {
        Ok(None)
    }

    /// Lets the model call one of the plugin's own tools, which the last turn has offered.
    fn call_own_tool(&mut self, _name: &str, _arguments: &Value) -> Result<Observed, PlayError> {
        Err(PlayError::Unplayable)
    }

    /// Asks for `file` to be created when the next turn is over, before the wait for running `async` hooks.
    fn signal_turn_end(&mut self, _file: PathBuf) {}

    /// Ends the host before the session is dropped. No action may follow.
    fn end(&mut self) {}
}

/// A failure of the harness. It is never the plugin's failure.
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
