//! Tests that need real hosts on PATH, and so are ignored by a plain `cargo test`.
//!
//! `LIVE_HOSTS` names the hosts to run, separated by spaces; without it, every host that can be run live.

mod adapter;
mod agreement;
mod probe;
mod run;
#[allow(dead_code)]
#[path = "../sound/mod.rs"]
mod sound;
