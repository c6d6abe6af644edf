//! The `rsrs` engine: finding it, calling it, and reading its answers.

mod answers;
mod command_line;
mod discovery;
mod envelope;
mod runtime;

pub use answers::{Candidate, Health, Hit, InstructionFile, Recalled, Written};
pub use command_line::{Engine, Unreachable};

pub const INSTALL_COMMAND: &str = "npm i -g rsrs-cli";
