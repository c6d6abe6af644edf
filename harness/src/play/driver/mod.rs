//! Playing a host that imports its plugins, through a driver process from `harness/drivers`.

mod message;
mod player;
mod process;
mod record;

pub use player::DriverPlayer;
