//! Tests of the packaged plugin, run as a host runs it. A short `sh` script takes the engine's place.

// These tests use `sh`. The tests for Windows are in `../windows`.
#![cfg(unix)]

mod config;
mod hooks;
mod installed;
mod killed;
mod magpie;
mod mcp;
mod packaging;
