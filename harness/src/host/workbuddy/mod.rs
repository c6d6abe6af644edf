//! WorkBuddy: how it loads a plugin, and how it runs and reads hooks.

mod hook_files;
pub(crate) mod hooks;
mod life;
pub(crate) mod load;
mod options;
mod output;

pub use load::WorkBuddy;
