//! The hosts. Each has one module, the only place that knows its manifest, payloads, process habits and dialect.
//! What they share is in `kit`; what the rest of the harness sees of them is [`Host`], [`HookHost`] and
//! [`DrivenHost`].

mod doubts;
mod driven_host;
mod hook_host;
mod interface;
mod kit;
mod loaded;
mod registry;

mod astrbot;
mod codex;
mod dim;
mod dsh;
mod general;
mod hermes;
mod kimi;
mod magpie;
mod minimax;
mod open_webui;
mod openclaw;
mod pi;
mod qoder;
mod workbuddy;
mod zcode;

pub use doubts::{Doubts, Reading};
pub use driven_host::{DrivenHost, Driver, Interpreter};
pub use hook_host::{Effect, Event, Finish, Firing, Habits, HookHost, Message, OnTimeout, Outcome, StartTime, Turn};
pub use interface::{Evidence, Facts, Feature, Host, Launch, Site};
pub use kit::intent::{lost_output, says_something};
pub use loaded::{Hook, LoadError, Loaded, Server, Skill};
pub use registry::{ALL, by_id, detect};
