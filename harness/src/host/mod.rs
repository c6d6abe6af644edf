//! The hosts, which are the programs that run plugins.
//!
//! Each host has one module. Only that module knows the host's manifest, its payloads, how it runs processes and which
//! output it accepts. Shared parts are in `common`. The rest of the harness uses a host through [`Host`], [`HookHost`]
//! and [`ImportingHost`]. A host can also be `described` in a folder, without Rust.

mod behaviour;
pub(crate) mod common;
mod described;
mod event_data;
mod hook_host;
mod importing_host;
mod installed;
mod interface;
mod load_error;
mod loadings;
mod outcome;
mod registry;
mod session_life;
mod unknowns;
mod windows;

mod astrbot;
pub(crate) mod codex;
mod dim;
mod dsh;
mod general;
mod hermes;
pub(crate) mod kimi;
mod magpie;
pub(crate) mod minimax;
mod open_webui;
mod openclaw;
pub(crate) mod pi;
pub(crate) mod qoder;
pub(crate) mod workbuddy;
mod zcode;

pub use behaviour::{Behaviour, Finish, OnTimeout, StartTime};
pub use common::intent::{lost_output, says_something};
pub use described::{
    DescribedHost, Description, HookFacts, HookText, HostFolder, HostFolderError, Inspection, PROTOCOL_VERSION, Reading,
};
pub use event_data::{EventData, Happening, HistoryEntry, Message, Turn};
pub use hook_host::HookHost;
pub use importing_host::{Driver, ImportingHost, Interpreter};
pub use installed::{InstalledPlugin, Launch};
pub use interface::Host;
pub use load_error::LoadError;
pub use loadings::{Loading, Loadings};
pub use outcome::{Effect, Outcome};
pub use registry::{ALL, agent_programs, by_id, detect, ids};
pub use session_life::{Objections, Occasion, SessionLife, StartAfterCompaction};
pub use unknowns::{Assume, Unknowns};
pub use windows::{OnWindows, WindowsShell};
