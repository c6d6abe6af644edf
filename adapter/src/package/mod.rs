//! Writing the folder that a host installs.

mod commands;
mod error;
mod folder;
mod launcher;
mod manifests;
mod platforms;
mod program;
mod promises;
mod settings;

pub use commands::{McpCommand, WindowsShell, handler_in_root, hook_handler};
pub use error::PackageError;
pub use folder::{File, SKILL, package};
pub use launcher::{LAUNCHER, host_of};
pub use manifests::{NAME, hooks_file, manifest, marketplace};
pub use platforms::Platforms;
pub use program::Program;
