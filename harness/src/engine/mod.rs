//! Starting the fake engine for a scenario, steering it, and reading its journal in neutral terms.

mod interface;
mod kind;
pub mod openviking;
mod rsrs;

pub use interface::{Engine, EngineError, start};
pub use kind::EngineKind;
pub use rsrs::{COMMAND, Rsrs, serve};
