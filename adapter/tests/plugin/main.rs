//! The packaged plugin, run as a host runs it, against a few lines of `sh` for an engine.

mod config;
mod hooks;
mod installed;
mod killed;
mod magpie;
mod mcp;
mod packaging;
