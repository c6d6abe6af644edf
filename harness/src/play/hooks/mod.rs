//! The emulation of a host that runs command hooks.

mod around_requests;
mod dialect;
mod firing;
mod outside_turns;
mod player;
mod process;
mod runner;
mod session;
mod trust;

pub use player::HookPlayer;
