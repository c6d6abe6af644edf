//! The emulation of a host that runs command hooks.

mod outside_turns;
mod player;
mod process;
mod runner;
mod session;
mod trust;

pub use player::HookPlayer;
