//! The plugin under test: its folder, and what its author promises and already knows to be broken.

mod folder;
mod promises;
mod settings;

pub use folder::{FolderError, check_size, copy_tree, holds_dependencies, share_tree};
pub use promises::{ConfigKey, ConfigPlace, EndOfTurn, EnginePlace, Promises, Store};
pub use settings::{CONFIG_FILE, Settings};
