//! The playing of a scenario. [`play`] goes through the steps, and a [`Player`] performs each action as one host would.
//!
//! There is a player for each [`Mode`](crate::model::Mode): `hooks` emulates a host, `driver` runs a driver script, and
//! `real` runs the real host.

mod config_files;
mod context;
mod driver;
pub mod fake_codex;
mod hooks;
mod inspection;
mod json_rpc;
mod leftovers;
pub mod limits;
mod mcp_client;
mod other_machine;
mod player;
mod proxy;
pub mod real;
mod runner;
mod scripted_model;

pub use config_files::options_file;
pub use context::{Activity, PlayContext};
pub use hooks::HookPlayer;
pub use inspection::inspect;
pub use other_machine::{OtherInstall, OtherInstalls};
pub use player::{PlayError, Player, Session};
pub use runner::play;
