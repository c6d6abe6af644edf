//! The fake engine, tested through the script that it installs.

mod commands;
mod envelopes;
mod faults;
mod grammar;
#[cfg(feature = "http")]
mod http;
mod inject;
mod mcp;
mod processes;
mod standalone;
mod support;
#[cfg(feature = "http")]
mod v1;
