//! The reference Respire plugin: one small program that serves every host's hooks, bridges MCP, and writes the
//! plugin folders that hosts install.

mod cli;
mod config;
mod deadline;
mod dialect;
mod engine;
mod event;
mod flow;
mod hook;
mod log;
mod mcp;
mod os;
mod package;
mod places;
mod prompt;
mod state;
mod text;

pub use cli::run;
pub use package::{PackageError, Program, package};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 128,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0x7273_7273),
        failure_persistence: None,
        ..Default::default()
    }
}
