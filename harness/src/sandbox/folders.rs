//! A sandbox's folders and its clean environment.
//!
//! Everything that a plugin may write to lies under `world/`, which is watched. The fake engine and the scripts that
//! start it lie beside that folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use walkdir::WalkDir;

use crate::os::{isolation, lock};
use crate::plugin::copy_tree;

/// The folders in which one scenario is played.
#[derive(Debug, Clone)]
pub struct Sandbox {
    /// The folder that contains the whole sandbox.
    pub top: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    /// The folder with the machine's programs, which all sandboxes share.
    pub tools: PathBuf,
    /// The paths that the harness or the host wrote. They do not count as the plugin's writes.
    ours: Arc<Mutex<BTreeSet<PathBuf>>>,
}

/// The kinds of event that fake programs record. Each kind has a file beside HOME, with one line for each event.
#[derive(Debug, Clone, Copy)]
pub enum Noted {
    /// Attempts to install the engine.
    Installs,
    /// Starts of a second agent that reviews a turn.
    Reviews,
}

impl Noted {
    pub(super) fn file_name(self) -> &'static str {
        match self {
            Self::Installs => "noted-installs",
            Self::Reviews => "noted-reviews",
        }
    }
}

impl Sandbox {
    pub fn create(top: &Path, tools: &Path) -> io::Result<Self> {
        Self { top: top.to_owned(), tools: tools.to_owned(), ..Self::imagined() }.moved_to("user")
    }

    /// Returns a sandbox that is not on disk. It serves to work out how a host would expand a hook's command.
    pub fn imagined() -> Self {
        let top = PathBuf::from("/sandbox");
        Self {
            home: top.join("home"),
            project: top.join("project"),
            tools: top.join("tools"),
            ours: Arc::default(),
            top,
        }
    }

    /// Returns the same sandbox with a fresh HOME and project, inside a folder called `name`.
    pub fn moved_to(&self, name: &str) -> io::Result<Self> {
        let parent = self.world().join(name);
        let moved = Self { home: parent.join("home"), project: parent.join("project"), ..self.clone() };
        for folder in [&moved.home, &moved.project, &moved.tmp(), &moved.bin()] {
            fs::create_dir_all(folder)?;
        }
        Ok(moved)
    }

    /// Returns the watched folder, which contains HOME, the project and the temporary folder.
    pub fn world(&self) -> PathBuf {
        self.top.join("world")
    }

    pub fn tmp(&self) -> PathBuf {
        self.world().join("tmp")
    }

    /// Returns the folder that comes first on PATH.
    pub fn bin(&self) -> PathBuf {
        self.top.join("bin")
    }

    /// Returns the file in which events of this kind are recorded.
    pub fn notes(&self, noted: Noted) -> PathBuf {
        self.home.with_file_name(noted.file_name())
    }

    /// Returns the lines that were recorded since the last call.
    pub fn take_notes(&self, noted: Noted) -> Vec<String> {
        let path = self.notes(noted);
        let Ok(text) = fs::read_to_string(&path) else { return Vec::new() };
        if fs::remove_file(&path).is_err() {
            return Vec::new();
        }
        text.lines().map(str::to_owned).collect()
    }

    /// Returns the sandbox's environment. Nothing of the caller's environment is passed on.
    pub fn env(&self) -> BTreeMap<String, String> {
        let variables = [
            ("PATH", format!("{}:{}", self.bin().display(), self.tools.display())),
            ("HOME", self.home.display().to_string()),
            ("TMPDIR", self.tmp().display().to_string()),
            ("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" }.to_owned()),
        ];
        variables.map(|(name, value)| (name.to_owned(), value)).into()
    }

    /// Writes a file for the harness or the host. A link that the plugin made cannot lead the write out of the sandbox.
    pub fn write(&self, path: &Path, content: &str) -> io::Result<()> {
        let outside = || io::Error::other(format!("{} is not a file in the sandbox", path.display()));
        let folder = path.parent().and_then(|folder| folder.strip_prefix(&self.top).ok()).ok_or_else(outside)?;
        let name = path.file_name().ok_or_else(outside)?;
        let mut real_folder = self.top.clone();
        for part in folder {
            real_folder = self.ensure_folder_inside(&real_folder.join(part))?;
            if !self.contains_real_path(&real_folder) {
                return Err(outside());
            }
        }
        let file = real_folder.join(name);
        // A file with several links is shared with the other sandboxes.
        if file.symlink_metadata().is_ok_and(|old| old.is_symlink() || (old.is_file() && old.nlink() > 1)) {
            fs::remove_file(&file)?;
        }
        self.claim(path);
        self.claim(&file);
        fs::write(file, content)
    }

    /// Makes sure that there is a folder at `path`, and returns its real path.
    ///
    /// A link that leads out of the sandbox is replaced by a copy of its target.
    fn ensure_folder_inside(&self, path: &Path) -> io::Result<PathBuf> {
        if path.is_symlink() && !path.canonicalize().is_ok_and(|real| self.contains_real_path(&real)) {
            let linked = path.canonicalize();
            fs::remove_file(path)?;
            self.claim(path);
            if let Ok(linked) = linked {
                copy_tree(&linked, path)?;
            }
        }
        fs::create_dir_all(path)?;
        path.canonicalize()
    }

    /// Whether `real`, a path without links, lies in this sandbox.
    pub(super) fn contains_real_path(&self, real: &Path) -> bool {
        real.starts_with(&self.top) || self.top.canonicalize().is_ok_and(|top| real.starts_with(top))
    }

    /// Marks a file, or a whole folder, as written by the harness or the host and not by the plugin.
    pub fn claim(&self, path: &Path) {
        lock(&self.ours).insert(path.to_owned());
    }

    /// Whether the path is claimed, or is a folder that all sandboxes share.
    pub fn is_ours(&self, path: &Path) -> bool {
        lock(&self.ours).contains(path) || isolation::is_mounted(path)
    }

    /// Removes the write permission from the plugin's files in `folder`. Returns the earlier permissions.
    pub fn make_read_only(&self, folder: &Path) -> io::Result<Vec<(PathBuf, fs::Permissions)>> {
        let mut modes = Vec::new();
        let belongs_to_plugin = |entry: &walkdir::DirEntry| !entry.path_is_symlink() && !self.is_ours(entry.path());
        for entry in WalkDir::new(folder).into_iter().filter_entry(belongs_to_plugin) {
            let entry = entry?;
            let metadata = entry.metadata()?;
            // A file with several links is shared with the other sandboxes.
            if metadata.is_dir() || metadata.nlink() == 1 {
                fs::set_permissions(entry.path(), fs::Permissions::from_mode(metadata.mode() & !0o222))?;
                modes.push((entry.into_path(), metadata.permissions()));
            }
        }
        Ok(modes)
    }
}
