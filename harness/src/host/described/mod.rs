//! Hosts that are described without Rust: a `host.toml` holds the facts, and a script holds the host's dialect.
//!
//! `docs/adding-a-host.md` and `docs/host-protocol.md` are the public description of both.

mod commands;
mod description;
mod folder;
mod hooks;
mod host;
mod inspection;
mod mistakes;
mod reading;
mod step;

pub use description::{Description, PROTOCOL_VERSION};
pub use folder::{HostFolder, HostFolderError};
pub use host::{ANTIGRAVITY, DescribedHost};
pub use inspection::Inspection;
pub use reading::{HookText, Reading};
pub use step::HookFacts;
