//! Playing through the real host. A mock model stands in for the provider, and its requests are the model's view.

mod acp;
mod interface;
mod lines;
mod model;
mod playable;
mod player;
mod view;
mod wire;

pub use acp::Acp;
pub use interface::{HostProcess, Installation, LiveHost, Program, RealOnlyHost};
pub use lines::{JsonLines, run_to_end};
pub use model::{MockModel, ModelRequest, ToolCall};
pub use playable::unplayable;
pub use player::{LivePlayer, LiveSession, version_of};
pub use view::{Place, View, between, seen};
pub use wire::Piece;
