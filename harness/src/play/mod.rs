//! Playing a scenario: the director walks its steps, and a [`Player`] acts them out as one host would.

mod config_files;
mod director;
mod driven;
mod emulation;
mod hook_process;
mod hook_session;
mod leftovers;
pub mod limits;
pub mod live;
mod mcp_client;
mod player;
mod production;
pub mod reviewer;
mod trust;

pub use config_files::options_file;
pub use director::play;
pub use emulation::Emulation;
pub use player::{Action, PlayError, Player, Prompt, Session};
pub use production::Production;
