//! The fake memory engines. This layer starts one for a scenario, changes its state and reports the calls that it
//! received.

mod interface;
pub mod openviking;
mod profile;
mod real_engines;
mod rsrs;

pub use interface::{Engine, EngineError, EngineSetup};
pub use profile::{EngineProfile, PACKAGE_WORD, PROFILES, detect, profile, programs};
pub use real_engines::RealEngines;
pub use rsrs::{COMMAND, Rsrs, serve};
