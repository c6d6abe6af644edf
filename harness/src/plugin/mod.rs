//! The plugin under test: its folder or archive, and the settings in which its author states promises and known
//! failures.

mod archive;
mod baseline_edit;
pub mod checkout;
mod folder;
mod messages_file;
mod settings;
mod staged;

pub use archive::{ArchiveError, unpack};
pub use baseline_edit::{BaselineEdit, Edited};
pub use folder::{
    FolderError, check_size, copy_tree, has_ending, is_python_cache, is_script, own_code, own_entries, own_files,
};
pub use messages_file::{approved_messages, with_approved};
pub use settings::{Accepted, KnownFailure, Settings};
pub use staged::{MAX_FILE_BYTES, Staged};
