//! A host's trust in a plugin's folder, which any change there withdraws.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use crate::os::isolation;
use crate::plugin::is_python_cache;

pub struct Trust {
    original: PathBuf,
    installed: PathBuf,
    trusted: BTreeMap<PathBuf, Entry>,
}

#[derive(PartialEq)]
enum Entry {
    Folder,
    Link(Option<PathBuf>),
    File(Option<(u64, SystemTime)>),
}

impl Trust {
    /// `installed` is a fresh copy of `original`.
    pub fn new(original: &Path, installed: &Path) -> Self {
        Self { original: original.to_owned(), installed: installed.to_owned(), trusted: entries(installed) }
    }

    /// Why the host runs no hook now. It hashes content, so a file that was only touched or written back is the same.
    pub fn breach(&self) -> Option<String> {
        let present = entries(&self.installed);
        let content = |root: &Path, path: &Path| fs::read(root.join(path)).ok();
        let differs = |path: &&PathBuf| match (self.trusted.get(*path), present.get(*path)) {
            (before, now) if before == now => false,
            (Some(Entry::File(_)), Some(Entry::File(_))) => {
                content(&self.original, path) != content(&self.installed, path)
            }
            _ => true,
        };
        let path = present.keys().chain(self.trusted.keys()).find(differs)?.display();
        Some(format!("the plugin changed `{path}` in its own folder, so the host no longer trusts its hooks"))
    }
}

fn entries(root: &Path) -> BTreeMap<PathBuf, Entry> {
    let describe = |entry: DirEntry| {
        let kind = match entry.file_type() {
            kind if kind.is_dir() => Entry::Folder,
            kind if kind.is_file() => {
                Entry::File(entry.metadata().ok().and_then(|file| Some((file.len(), file.modified().ok()?))))
            }
            _ => Entry::Link(fs::read_link(entry.path()).ok()),
        };
        Some((entry.path().strip_prefix(root).ok()?.to_owned(), kind))
    };
    let walk = WalkDir::new(root).min_depth(1).into_iter();
    // After a write to a mounted folder, all scenarios are played again without mounts.
    let counts =
        |entry: &DirEntry| !is_python_cache(entry.file_name().as_ref()) && !isolation::is_mounted(entry.path());
    walk.filter_entry(counts).flatten().filter_map(describe).collect()
}
