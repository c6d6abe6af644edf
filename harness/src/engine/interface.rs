//! What the director needs of any fake engine.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use fake_rsrs::Fault;

use super::openviking::OpenViking;
use super::{EngineKind, Rsrs};
use crate::play::Production;
use crate::plugin::{EnginePlace, RuntimeUse};
use crate::sandbox::Sandbox;
use crate::scenario::EngineChange;
use crate::transcript::EngineCall;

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

pub fn start(production: &Production, sandbox: &Sandbox) -> Result<Box<dyn Engine>, EngineError> {
    let Production { promises, scenario, seed, private_network, .. } = *production;
    if promises.engine == EngineKind::Openviking {
        return Ok(Box::new(OpenViking::start(sandbox, scenario, seed, private_network)?));
    }
    let mut engine = Rsrs::start(sandbox, scenario, seed)?;
    if promises.runtime != RuntimeUse::Never {
        engine.listen(private_network)?;
    }
    Ok(Box::new(engine))
}
