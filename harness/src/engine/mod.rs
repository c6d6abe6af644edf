//! Starting the fake engine for a scenario, steering it, and reading its journal in neutral terms.

mod rsrs;

pub use rsrs::{COMMAND, EngineError, Rsrs, serve};
