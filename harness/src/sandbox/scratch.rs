//! The scratch folder of a run. The run holds a lock in it, so that a later run can remove the folder of a killed run.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::os::remove_tree;

const PREFIX: &str = "respire-conform-";
/// The name of the lock file. The kernel frees the lock however the run ends. Other runs never remove a folder that
/// lacks this file.
const LOCK_FILE: &str = "remove-when-unlocked";

/// A scratch folder, which is removed when this value is dropped.
pub struct Scratch {
    folder: PathBuf,
    _lock: File,
    kept: AtomicBool,
}

impl Scratch {
    /// Creates a scratch folder in the temporary folder, after removing those of killed runs.
    pub fn create() -> io::Result<Self> {
        remove_abandoned(&std::env::temp_dir());
        let temporary = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        let folder = temporary.path().canonicalize()?;
        // The file gets its name only after it is locked. Otherwise another run could think that this one has ended.
        let lock = tempfile::NamedTempFile::new_in(&folder)?;
        let lock = match lock.as_file().try_lock() {
            Ok(()) => lock.persist(folder.join(LOCK_FILE))?,
            // Some network drives have no locks.
            Err(_) => lock.into_file(),
        };
        // From here on, `Scratch` removes the folder.
        let _ = temporary.keep();
        Ok(Self { folder, _lock: lock, kept: AtomicBool::new(false) })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Tells later runs to leave the folder alone, even if this run is killed.
    pub fn protect_from_later_runs(&self) {
        // The file no longer exists if this is the second call.
        let _ = fs::remove_file(self.folder.join(LOCK_FILE));
    }

    /// Keeps the folder after the run.
    pub fn keep(&self) {
        self.protect_from_later_runs();
        self.kept.store(true, Ordering::Relaxed);
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if !self.kept.load(Ordering::Relaxed)
            && let Err(cause) = remove_tree(&self.folder)
        {
            eprintln!("warning: cannot remove {}: {cause}", self.folder.display());
        }
    }
}

/// Removes this user's scratch folders whose run has ended.
fn remove_abandoned(temporary: &Path) {
    let user = rustix::process::geteuid().as_raw();
    for entry in fs::read_dir(temporary).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|metadata| metadata.is_dir() && metadata.uid() == user);
        if is_ours
            && let Ok(lock) = File::options().write(true).open(entry.path().join(LOCK_FILE))
            && lock.try_lock().is_ok()
        {
            // Workers of the ended run may still be removing their own parts. That is no reason to stop this run.
            let _ = remove_tree(&entry.path());
        }
    }
}
