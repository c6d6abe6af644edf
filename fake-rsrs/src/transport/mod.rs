//! The ways in which a call reaches the core. Each does its own waiting, with no lock held.

mod cli;
#[cfg(feature = "http")]
mod http;
mod mcp;
mod policy;
mod tools;
mod variables;

pub use cli::serve;
#[cfg(feature = "http")]
pub use http::{RUNTIME_PORT, Runtime};
