//! The emulation of a host that runs command hooks.

mod player;
mod process;
mod runner;
mod session;
mod trust;

pub use player::HookPlayer;
