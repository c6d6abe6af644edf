//! The interface between the director and a way of playing a host.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use crate::engine::EngineError;
use crate::host::Site;
use crate::scenario::{Fire, Start, Step};
use crate::transcript::Observed;

/// One transparent pixel.
const IMAGE: &str = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/// A host with the plugin installed.
pub trait Player {
    fn site(&self) -> &Site;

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
    /// Takes from the coming step what only some hosts can play.
    fn expect(&mut self, _step: &Step) {}

    fn act(&mut self, action: &Action) -> Result<Observed, PlayError>;

    /// Has `file` made when the next turn is over, before the `async` hooks that still run are awaited.
    fn signal_turn_end(&mut self, _file: PathBuf) {}

    /// Ends the host ahead of the drop. The session is not acted in again.
    fn end(&mut self) {}
}

#[derive(Debug, Clone)]
pub enum Action {
    /// The session opens and the user says nothing yet.
    Open,
    /// `tool` is a shell command that the model runs.
    Turn {
        prompt: Prompt,
        tool: Option<String>,
    },
    Lone {
        event: Fire,
        prompt: Prompt,
        stdin: Option<String>,
    },
}

#[derive(Debug, Clone, Default)]
pub struct Prompt {
    pub parts: Vec<String>,
    pub image: Option<String>,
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
    #[error("the real host refuses to install the plugin: {0}")]
    Refused(String),
}

impl Action {
    pub fn of(step: &Step) -> Self {
        let prompt = Prompt { parts: step.prompt_parts(), image: step.image.then(|| IMAGE.to_owned()) };
        match step.fire {
            Some(event) => Self::Lone { event, prompt, stdin: step.stdin.clone() },
            None if step.say.is_some() => Self::Turn { prompt, tool: step.tool.clone() },
            None => Self::Open,
        }
    }
}
