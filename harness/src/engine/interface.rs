//! The interface that every fake engine has.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use fake_rsrs::Fault;

use crate::model::Promises;
use crate::model::{EngineCall, EnginePlace, HeldMemory};
use crate::sandbox::Sandbox;
use crate::scenario::EngineChange;
use crate::scenario::Scenario;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("the fake engine failed: {0}")]
    Fake(#[from] fake_rsrs::Error),
    #[error("cannot install the fake engine: {0}")]
    Install(#[from] io::Error),
}

/// A running fake engine.
pub trait Engine {
    /// Applies a step's changes to the engine. `faults` replace the faults of the previous step.
    fn change(&mut self, change: &EngineChange, faults: &[Fault]) -> Result<(), EngineError>;

    /// Installs the engine in another sandbox, when a scenario continues with a fresh HOME.
    fn move_to(&mut self, sandbox: &Sandbox) -> Result<(), EngineError>;

    /// Returns the path of the engine's program in `place`, if the scenario put it there.
    fn path_at(&self, _place: EnginePlace) -> Option<PathBuf> {
        None
    }

    /// Returns the environment variables that tell a plugin where the engine is.
    fn env(&self) -> BTreeMap<String, String>;

    /// Returns the calls that the engine received since this method was last called.
    fn new_calls(&mut self) -> Result<Vec<EngineCall>, EngineError>;

    /// Returns the memories that the engine holds now. An engine that only captures turns returns none.
    fn memories(&self) -> Result<Vec<HeldMemory>, EngineError> {
        Ok(Vec::new())
    }

    /// Changes the title of one of the scenario's memories, if the engine's memories have titles of their own.
    fn set_title(&self, _id: &str, _title: &str) -> Result<(), EngineError> {
        Ok(())
    }

    /// Runs a command line of the scripted model, if the engine has a command line.
    fn run_for_model(&self, _arguments: &[String]) -> Result<(), EngineError> {
        Ok(())
    }
}

/// What a fake engine is started with.
pub struct EngineSetup<'a> {
    pub promises: &'a Promises,
    pub scenario: &'a Scenario,
    pub seed: u64,
    /// Whether the sandbox has its own loopback network. Only then may the fake use the real engine's port.
    pub private_network: bool,
}
