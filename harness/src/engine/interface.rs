//! What the director needs of any fake engine.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use fake_rsrs::Fault;

use crate::model::Promises;
use crate::model::{EngineCall, EnginePlace};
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

pub trait Engine {
    /// `faults` replace those of the step before.
    fn change(&mut self, change: &EngineChange, faults: &[Fault]) -> Result<(), EngineError>;

    /// Follows the user to a fresh HOME.
    fn move_to(&mut self, sandbox: &Sandbox) -> Result<(), EngineError>;

    /// The path of the engine's program in `place`, if the scenario put it there.
    fn path_at(&self, _place: EnginePlace) -> Option<PathBuf> {
        None
    }

    /// The variables that point a plugin at it.
    fn env(&self) -> BTreeMap<String, String>;

    /// The calls since the last time.
    fn new_calls(&mut self) -> Result<Vec<EngineCall>, EngineError>;
}

/// What a fake engine is started with.
pub struct EngineSetup<'a> {
    pub promises: &'a Promises,
    pub scenario: &'a Scenario,
    pub seed: u64,
    /// The sandbox has a loopback network of its own, so the fake may take the real engine's port.
    pub private_network: bool,
}
