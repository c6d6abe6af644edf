//! The plugin under test: its folder or archive, and what its author promises and already knows to be broken.

mod archive;
mod baseline_edit;
mod folder;
mod promises;
mod settings;

pub use archive::{ArchiveError, unpack};
pub use baseline_edit::{BaselineEdit, Edited};
pub use folder::{FolderError, check_size, copy_tree, holds_dependencies, share_tree};
pub use promises::{ConfigKey, ConfigPlace, EndOfTurn, EnginePlace, Promises, RuntimeUse, Store};
pub use settings::{Accepted, CONFIG_FILE, KnownFailure, Settings};
