//! The scratch folder of a run. A run holds a lock in it, so that a later run can remove what a killed one left.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::os::remove_tree;

const PREFIX: &str = "respire-conform-";
/// The kernel frees this file's lock however the run ends. A folder without the file is never removed by another run.
const LOCK_FILE: &str = "remove-when-unlocked";

pub struct Scratch {
    folder: PathBuf,
    _lock: File,
    kept: AtomicBool,
}

impl Scratch {
    pub fn create() -> io::Result<Self> {
        remove_abandoned(&std::env::temp_dir());
        let temporary = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        let folder = temporary.path().canonicalize()?;
        // The file gets its name only once it is locked, or another run could take this one for dead.
        let lock = tempfile::NamedTempFile::new_in(&folder)?;
        let lock = match lock.as_file().try_lock() {
            Ok(()) => lock.persist(folder.join(LOCK_FILE))?,
            // Some network drives have no locks.
            Err(_) => lock.into_file(),
        };
        drop(temporary.keep());
        Ok(Self { folder, _lock: lock, kept: AtomicBool::new(false) })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Tells later runs to leave the folder alone, even if this run is killed.
    pub fn protect_from_later_runs(&self) {
        // It is gone already if this was said before.
        let _ = fs::remove_file(self.folder.join(LOCK_FILE));
    }

    /// Lets the folder outlive the run.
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

/// Removes this user's scratch folders whose run is dead.
fn remove_abandoned(temporary: &Path) {
    let user = rustix::process::geteuid().as_raw();
    for entry in fs::read_dir(temporary).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|metadata| metadata.is_dir() && metadata.uid() == user);
        if is_ours
            && let Ok(lock) = File::options().write(true).open(entry.path().join(LOCK_FILE))
            && lock.try_lock().is_ok()
        {
            // The dead run's workers may still be removing their own parts. That is no reason to stop this run.
            let _ = remove_tree(&entry.path());
        }
    }
}
