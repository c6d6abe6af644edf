//! Writing the folder that a host installs.

mod error;
mod folder;
mod launcher;
mod manifests;
mod program;
mod promises;
mod settings;

pub use error::PackageError;
pub use folder::{File, SKILL, package};
pub use launcher::LAUNCHER;
pub use manifests::{NAME, hook_command, hooks_file, manifest, marketplace};
pub use program::Program;
