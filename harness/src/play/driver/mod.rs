//! The player for a host that imports its plugins. A driver script from `harness/drivers` stands in for the host.

mod message;
mod player;
mod process;
mod record;

pub use player::DriverPlayer;
