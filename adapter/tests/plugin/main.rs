//! The packaged plugin, run as a host runs it, against a few lines of `sh` for an engine.

mod hooks;
mod installed;
mod mcp;
mod packaging;
