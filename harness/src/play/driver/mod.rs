//! The player for a host that imports its plugins. A driver script from `harness/drivers` stands in for the host.

mod message;
mod player;
mod process;
mod record;
mod script;

pub use message::Order;
pub use player::DriverPlayer;
pub use script::Script;
