//! The ways in which a call reaches the core. Each transport waits for the call's delay without holding the lock.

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
