//! The harness's copy of a plugin, from which each sandbox gets its own installation.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::folder::{PYTHON_CACHE, copy_entry, holds_dependencies, is_python_cache, relative};

/// Files from this size on, such as programs, are linked into sandboxes that share.
const SHARE_FROM_BYTES: u64 = 1 << 20;
/// No process in a sandbox can write a larger file, so it is always linked.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Staged {
    pub folder: PathBuf,
    shared: bool,
}

impl Staged {
    /// Installations link to its dependencies and large files, which is quick, and right until a plugin writes there.
    pub fn shared(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), shared: true }
    }

    pub fn unshared(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), shared: false }
    }

    pub fn subfolder(&self, path: &Path) -> Self {
        Self { folder: self.folder.join(path), shared: self.shared }
    }

    pub fn install(&self, to: &Path) -> io::Result<()> {
        let link_from_bytes = if self.shared { SHARE_FROM_BYTES } else { MAX_FILE_BYTES };
        let mut walk = WalkDir::new(&self.folder).into_iter();
        while let Some(entry) = walk.next().transpose()? {
            let target = to.join(relative(&self.folder, entry.path()));
            if self.shared && entry.depth() > 0 && entry.file_type().is_dir() && holds_dependencies(entry.path()) {
                walk.skip_current_dir();
                symlink(entry.path(), target)?;
            } else if entry.file_type().is_file() && entry.metadata()?.len() >= link_from_bytes {
                fs::hard_link(entry.path(), target)?;
            } else {
                copy_entry(&self.folder, &entry, to)?;
            }
        }
        Ok(())
    }

    /// A folder's own time also shows a file that came and went, unless Python may have put its cache there.
    pub fn last_written(&self) -> Option<SystemTime> {
        let walk = WalkDir::new(&self.folder).into_iter();
        let entries = walk.filter_entry(|entry| !is_python_cache(entry.file_name().as_ref())).flatten();
        let holds_code = |entry: &DirEntry| entry.file_type().is_dir() && entry.path().join(PYTHON_CACHE).exists();
        entries.filter(|entry| !holds_code(entry)).filter_map(|entry| entry.metadata().ok()?.modified().ok()).max()
    }
}
