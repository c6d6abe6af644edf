//! A host's trust in a plugin's folder. Any change in the folder ends the trust, and the host then runs no hook.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use crate::os::isolation;
use crate::plugin::is_python_cache;

/// The state of the installed plugin at the time when the user trusted it.
pub struct Trust {
    original: PathBuf,
    installed: PathBuf,
    trusted: BTreeMap<PathBuf, Entry>,
}

#[derive(PartialEq)]
enum Entry {
    Folder,
    Link(Option<PathBuf>),
    /// A file, with its size and the time of its last change.
    File(Option<(u64, SystemTime)>),
}

impl Trust {
    /// Trusts `installed`, which must be a fresh copy of `original`.
    pub fn new(original: &Path, installed: &Path) -> Self {
        Self { original: original.to_owned(), installed: installed.to_owned(), trusted: entries(installed) }
    }

    /// Returns why the host no longer trusts the plugin, or `None` if it still does.
    ///
    /// The host hashes the content, so a file that was only touched, or was restored, counts as unchanged.
    pub fn why_lost(&self) -> Option<String> {
        let current = entries(&self.installed);
        let mut paths = current.keys().chain(self.trusted.keys());
        let path = paths.find(|path| self.has_changed(path, current.get(*path)))?.display();
        Some(format!("the plugin changed `{path}` in its own folder, so the host no longer trusts its hooks"))
    }

    fn has_changed(&self, path: &Path, current: Option<&Entry>) -> bool {
        let trusted = self.trusted.get(path);
        if trusted == current {
            return false;
        }
        if matches!(trusted, Some(Entry::File(_))) && matches!(current, Some(Entry::File(_))) {
            return fs::read(self.original.join(path)).ok() != fs::read(self.installed.join(path)).ok();
        }
        true
    }
}

/// Returns every entry under `root`, by its relative path.
fn entries(root: &Path) -> BTreeMap<PathBuf, Entry> {
    // Mounted folders can be skipped. After a write to one, all scenarios are played again without mounts.
    let counts =
        |entry: &DirEntry| !is_python_cache(entry.file_name().as_ref()) && !isolation::is_mounted(entry.path());
    let mut entries = BTreeMap::new();
    for entry in WalkDir::new(root).min_depth(1).into_iter().filter_entry(counts).flatten() {
        if let Ok(relative) = entry.path().strip_prefix(root) {
            entries.insert(relative.to_owned(), describe(&entry));
        }
    }
    entries
}

fn describe(entry: &DirEntry) -> Entry {
    if entry.file_type().is_dir() {
        Entry::Folder
    } else if entry.file_type().is_file() {
        Entry::File(entry.metadata().ok().and_then(|file| Some((file.len(), file.modified().ok()?))))
    } else {
        Entry::Link(fs::read_link(entry.path()).ok())
    }
}
