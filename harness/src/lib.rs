//! The harness behind `respire-conform`.
//!
//! A plugin folder is loaded as its [`host`] loads it, each [`scenario`] is [`play`]ed in a [`sandbox`] against
//! a fake [`engine`], the [`transcript`] is [`judge`]d, and the findings become a [`report`].
//! The command line is the stable surface; this library exists for the program and its tests.

pub mod cli;
pub mod engine;
pub mod explore;
pub mod host;
mod js_json;
pub mod judge;
pub mod play;
pub mod plugin;
pub mod report;
pub mod run;
pub mod sandbox;
pub mod scenario;
pub mod schema;
mod sync;
pub mod text;
pub mod toml_file;
pub mod transcript;
pub mod verify;
