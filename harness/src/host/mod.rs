//! The hosts. Each has one module, the only place that knows its manifest, payloads, process habits and dialect.
//! What they share is in `kit`; what the rest of the harness sees of them is [`Host`], [`HookHost`] and
//! [`DrivenHost`].

mod doubts;
mod driven_host;
mod event;
mod facts;
mod habits;
mod hook_host;
mod interface;
mod kit;
mod loaded;
mod outcome;
mod registry;
mod site;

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
pub use event::{Event, Firing, Message, Turn};
pub use facts::{Evidence, Facts, Feature};
pub use habits::{Finish, Habits, OnTimeout, StartTime};
pub use hook_host::HookHost;
pub use interface::Host;
pub use kit::intent::{lost_output, says_something};
pub use loaded::{Hook, LoadError, Loaded, Server, Skill};
pub use outcome::{Effect, Outcome};
pub use registry::{ALL, agent_programs, by_id, detect};
pub use site::{Launch, Site};
