//! The player that emulates a host that runs command hooks.

mod player;
mod process;
mod session;
mod trust;

pub use player::HookPlayer;
