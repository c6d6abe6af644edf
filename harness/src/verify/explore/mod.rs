//! The search behind `verify-host --explore`. It generates cases that nobody wrote down, and looks for those in which
//! the emulation contradicts the real host.
//!
//! A case is something sound with a few oddities in it. [`plugins`] and [`plugin_files`] make plugins for any layout,
//! and [`search`] works with any way of comparing, so both also serve a host of which only the loader can be run.

mod commands;
mod json_text;
mod oddity;
mod outputs;
mod plugin;
mod recipe;
mod saved;
mod search;
mod vocabulary;

pub use oddity::{Oddity, plugins};
pub use plugin::plugin_files;
pub use recipe::{Input, Recipe, batches, recipes};
pub use saved::{EXPLORED_FILE, SavedCase, add_saved};
pub use search::{Compared, Figures, Finding, Shrink, generate, search};
