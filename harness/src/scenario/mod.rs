//! Scenario files: conversations in TOML that fit any host, with the checks that must hold in them.

mod action;
mod check;
mod draw;
mod file;
mod library;
mod markers;
mod mistakes;
mod types;
mod wrapper;
mod write;

pub use action::{Action, Prompt, ToolStep, TurnAction, fact_in};
pub use check::{Check, GivesUp, Notice, Situation, Stored, TurnPart};
pub use draw::Draw;
pub use file::ScenarioFile;
pub use library::{BUILT_IN, LibraryError, built_in, from_folder};
pub use markers::{MarkedMemory, Markers};
pub use types::{
    Chat, EngineChange, Expectations, Fire, Memory, Saved, Scenario, ServerEnd, ServerUse, Start, Step, ToolUse,
};
pub use wrapper::{AFTER_CLOSING_TAG, closing_tag};
pub use write::setup_until;
