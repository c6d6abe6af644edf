//! Starting the fake engine for a scenario, steering it, and reading its journal in neutral terms.

mod interface;
pub mod openviking;
mod profile;
mod real_engines;
mod rsrs;

pub use interface::{Engine, EngineError, EngineSetup};
pub use profile::{EngineProfile, PACKAGE_WORD, PROFILES, detect, profile, programs};
pub use real_engines::RealEngines;
pub use rsrs::{COMMAND, Rsrs, serve};
