//! Codex: how it loads a plugin, and how it runs and reads hooks.

mod hook_files;
pub(crate) mod hooks;
mod install;
mod life;
pub(crate) mod load;
mod manifest;
pub(crate) mod output;

pub use load::Codex;
