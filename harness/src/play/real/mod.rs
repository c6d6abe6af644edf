//! The player that runs the real host. A mock model replaces the provider, and its requests show what the model sees.

mod acp;
mod codex;
mod connection;
mod interface;
mod kimi;
mod kimi_process;
mod loader;
mod minimax;
mod model;
mod pi;
mod playable;
mod player;
mod qoder;
mod registry;
mod view;
mod wire;
mod workbuddy;

pub use acp::Acp;
pub use connection::{HostConnection, output_of, run_to_end};
pub use interface::{
    HARMLESS_COMMAND, HARMLESS_OUTPUT, HostProcess, LiveHost, ProbeLayout, Program, RealHostSetup, RealOnlyHost,
};
pub use loader::{RealLoader, real_loader};
pub use model::{MockModel, ModelRequest, ToolCall};
pub use playable::unplayable;
pub use player::{LivePlayer, LiveSession, version_of};
pub use registry::{always_plays_itself, install, live_host, mode_of, program_of};
pub use view::{ModelView, Place, seen};
pub use wire::Piece;
