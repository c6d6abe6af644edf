//! The harness's copy of a plugin, from which each sandbox gets its own installation.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::folder::{PYTHON_CACHE, copy_entry, is_python_cache, link_tree, relative};
use crate::model::LoadedPlugin;
use crate::os::{holds_dependencies, isolation};

/// The size from which a file, such as a program, is linked and not copied when sandboxes share files.
const SHARE_FROM_BYTES: u64 = 1 << 20;
/// The largest file that a process in a sandbox can write. A file of this size or more is always linked.
pub const MAX_FILE_BYTES: u64 = 64 << 20;
/// The most entries in a dependency folder for which linking each file takes almost no time.
const SMALL_FOLDER_ENTRIES: usize = 100;
/// From this many entries, a folder of the plugin's own is shared like a dependency folder.
const LARGE_FOLDER_ENTRIES: usize = 300;

/// A copy of the plugin that is ready to be installed in sandboxes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Staged {
    pub folder: PathBuf,
    sharing: Sharing,
    /// The folders that installations share as a whole, each with whether it is large.
    shared_folders: BTreeMap<PathBuf, bool>,
    /// The names at the top of the folder that are not installed.
    left_out: Vec<String>,
}

/// How installations share dependencies and large files. Sharing is fast, and is correct unless a plugin writes to a
/// shared file.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Sharing {
    /// Each dependency folder is mounted. Without namespaces, a large one is a symbolic link.
    Folders,
    /// Each file is a hard link.
    Files,
    Nothing,
}

impl Staged {
    /// Returns a copy whose installations share dependencies and large files.
    pub fn shared(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            sharing: Sharing::Folders,
            shared_folders: folders_to_share(folder),
            left_out: Vec::new(),
        }
    }

    /// Returns a copy whose installations have their own files.
    pub fn unshared(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            sharing: Sharing::Nothing,
            shared_folders: BTreeMap::new(),
            left_out: Vec::new(),
        }
    }

    /// Returns the part of this copy that the host installs for `plugin`.
    pub fn part_for(&self, plugin: &LoadedPlugin) -> Self {
        Self { folder: self.folder.join(&plugin.subfolder), left_out: plugin.left_out.clone(), ..self.clone() }
    }

    /// Returns another copy in `folder`, whose installations share as much as those of this one.
    pub fn like_this(&self, folder: &Path) -> Self {
        let moved = |(shared, is_large): (&PathBuf, &bool)| (folder.join(relative(&self.folder, shared)), *is_large);
        Self {
            folder: folder.to_owned(),
            shared_folders: self.shared_folders.iter().map(moved).collect(),
            ..self.clone()
        }
    }

    /// Returns the same copy, with installations that have only real folders. This is slow for large dependencies.
    pub fn with_real_folders(self) -> Self {
        if self.sharing == Sharing::Folders { Self { sharing: Sharing::Files, ..self } } else { self }
    }

    /// Whether an installation without namespaces has a symbolic link in the place of a dependency folder.
    ///
    /// Code in that folder can notice the link, because its real path is not inside the plugin.
    pub fn links_folders(&self) -> bool {
        self.sharing == Sharing::Folders && self.shared_folders.values().any(|is_large| *is_large)
    }

    /// Installs the plugin in the folder `to`.
    pub fn install(&self, to: &Path) -> io::Result<()> {
        let link_from_bytes = if self.sharing == Sharing::Nothing { MAX_FILE_BYTES } else { SHARE_FROM_BYTES };
        let is_left_out =
            |entry: &DirEntry| entry.depth() == 1 && self.left_out.iter().any(|name| entry.file_name() == &**name);
        let mut walk = WalkDir::new(&self.folder).into_iter().filter_entry(|entry| !is_left_out(entry));
        while let Some(entry) = walk.next().transpose()? {
            let target = to.join(relative(&self.folder, entry.path()));
            if entry.depth() > 0
                && let Some(is_large) = self.shared_folders.get(entry.path())
            {
                walk.skip_current_dir();
                self.share_folder(entry.path(), *is_large, &target)?;
            } else if entry.file_type().is_file() && entry.metadata()?.len() >= link_from_bytes {
                fs::hard_link(entry.path(), target)?;
            } else {
                copy_entry(&entry, &target)?;
            }
        }
        Ok(())
    }

    fn share_folder(&self, folder: &Path, is_large: bool, to: &Path) -> io::Result<()> {
        if self.sharing == Sharing::Folders && isolation::private_writes().is_some() {
            return isolation::mount_folder(folder, to);
        }
        if self.sharing == Sharing::Folders && is_large {
            return symlink(folder, to);
        }
        link_tree(folder, to)
    }

    /// Returns the time of the latest change in the copy.
    ///
    /// The times of folders count too, because they show a file that was created and removed again. A folder with a
    /// Python cache is the exception, because Python changes it.
    pub fn last_written(&self) -> Option<SystemTime> {
        let walk = WalkDir::new(&self.folder).into_iter();
        let entries = walk.filter_entry(|entry| !is_python_cache(entry.file_name().as_ref())).flatten();
        let has_python_cache =
            |entry: &DirEntry| entry.file_type().is_dir() && entry.path().join(PYTHON_CACHE).exists();
        entries
            .filter(|entry| !has_python_cache(entry))
            .filter_map(|entry| entry.metadata().ok()?.modified().ok())
            .max()
    }
}

/// Returns the dependency folders under `top`, and its innermost large folders. Each has whether it is large.
fn folders_to_share(top: &Path) -> BTreeMap<PathBuf, bool> {
    let mut shared = BTreeMap::new();
    count_unshared(top, &mut shared);
    shared
}

/// Adds the folders under `folder` that are to be shared, and returns how many entries remain to be copied.
fn count_unshared(folder: &Path, shared: &mut BTreeMap<PathBuf, bool>) -> usize {
    let mut remaining = 0;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        remaining += 1;
        let path = entry.path();
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            continue;
        }
        if holds_dependencies(&path) {
            let is_large = WalkDir::new(&path).into_iter().nth(SMALL_FOLDER_ENTRIES).is_some();
            shared.insert(path, is_large);
            continue;
        }
        let mut inner = BTreeMap::new();
        let inside = count_unshared(&path, &mut inner);
        // Many shared folders cost as much as many files.
        if inside + inner.len() * SMALL_FOLDER_ENTRIES / 2 >= LARGE_FOLDER_ENTRIES {
            shared.insert(path, true);
        } else {
            shared.append(&mut inner);
            remaining += inside;
        }
    }
    remaining
}
