//! The plugin under test: its folder or archive, and what its author promises and already knows to be broken.

mod archive;
mod baseline_edit;
mod config_place;
mod folder;
mod promises;
mod settings;
mod staged;

pub use archive::{ArchiveError, unpack};
pub use baseline_edit::{BaselineEdit, Edited};
pub use config_place::{CONFIG_NAME, ConfigPlace, MAX_CONFIG_PLACES};
pub use folder::{
    FolderError, check_size, copy_tree, has_ending, holds_dependencies, is_python_cache, is_script, own_code, own_files,
};
pub use promises::{ConfigKey, EndOfTurn, EnginePlace, Promises, RuntimeUse, Store};
pub use settings::{Accepted, CONFIG_FILE, KnownFailure, Settings};
pub use staged::{MAX_FILE_BYTES, Staged};
