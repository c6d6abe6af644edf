//! The harness behind `respire-conform`.
//!
//! A plugin is loaded as its [`host`] loads it. Each [`scenario`] is [`play`]ed in a [`sandbox`] against a fake
//! [`engine`]. The transcript of that play is [`judge`]d, and the findings become a [`report`].
//!
//! The modules are layers: each imports only from the ones before it in the list in `docs/contributing/architecture.md`.
//! The command line is the stable interface. This library exists for the program and its tests.

pub mod cli;
pub mod engine;
pub mod explore;
pub mod host;
pub mod judge;
pub mod lint;
pub mod model;
pub mod os;
pub mod play;
pub mod plugin;
pub mod report;
pub mod run;
pub mod sandbox;
pub mod scenario;
pub mod text;
pub mod verify;
pub mod worker;
