//! The ways in which a call reaches the core. Each does its own waiting, with no lock held.

mod cli;
mod mcp;
mod policy;
mod tools;
mod variables;

pub use cli::serve;
