//! Playing a scenario: the director walks its steps, and a [`Player`] acts them out as one host would.

mod config_files;
mod director;
mod driven;
mod emulation;
mod hook_process;
mod hook_session;
pub mod live;
mod mcp_client;
mod player;
pub mod reviewer;

pub use config_files::options_file;
pub use director::{Production, play};
pub use driven::{PATIENCE_MS, begun};
pub use emulation::Emulation;
pub use player::{Action, PlayError, Player, Prompt, Session};
