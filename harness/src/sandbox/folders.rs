//! A sandbox's folders and its clean environment.
//!
//! Everything that a plugin may write to lies under `world/`, which is watched. The engine and its shims lie beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use walkdir::WalkDir;

use crate::os::{isolation, lock};
use crate::plugin::copy_tree;

#[derive(Debug, Clone)]
pub struct Sandbox {
    pub top: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    pub tools: PathBuf,
    /// Files that the harness or the host wrote, which are not the plugin's doing.
    ours: Arc<Mutex<BTreeSet<PathBuf>>>,
}

/// What stand-in programs note down, a line each, in a file beside HOME.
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

    /// One that is not on disk, to see what a host would make of a hook's command.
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

    /// The same sandbox with a fresh HOME and project inside a folder called `name`.
    pub fn moved_to(&self, name: &str) -> io::Result<Self> {
        let parent = self.world().join(name);
        let moved = Self { home: parent.join("home"), project: parent.join("project"), ..self.clone() };
        [&moved.home, &moved.project, &moved.tmp(), &moved.bin()].into_iter().try_for_each(fs::create_dir_all)?;
        Ok(moved)
    }

    pub fn world(&self) -> PathBuf {
        self.top.join("world")
    }

    pub fn tmp(&self) -> PathBuf {
        self.world().join("tmp")
    }

    /// First on PATH.
    pub fn bin(&self) -> PathBuf {
        self.top.join("bin")
    }

    pub fn notes(&self, noted: Noted) -> PathBuf {
        self.home.with_file_name(noted.file_name())
    }

    /// The lines that were noted since the last time.
    pub fn take_notes(&self, noted: Noted) -> Vec<String> {
        let path = self.notes(noted);
        let text = fs::read_to_string(&path).and_then(|text| fs::remove_file(&path).map(|()| text));
        text.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Nothing of the caller's environment is passed on.
    pub fn env(&self) -> BTreeMap<String, String> {
        let variables = [
            ("PATH", format!("{}:{}", self.bin().display(), self.tools.display())),
            ("HOME", self.home.display().to_string()),
            ("TMPDIR", self.tmp().display().to_string()),
            ("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" }.to_owned()),
        ];
        variables.map(|(name, value)| (name.to_owned(), value)).into()
    }

    /// Writes a file that is not the plugin's doing. No link of the plugin's can lead the write out of the sandbox.
    pub fn write(&self, path: &Path, content: &str) -> io::Result<()> {
        let outside = || io::Error::other(format!("{} is not a file in the sandbox", path.display()));
        let folder = path.parent().and_then(|folder| folder.strip_prefix(&self.top).ok()).ok_or_else(outside)?;
        let name = path.file_name().ok_or_else(outside)?;
        let mut real_folder = self.top.clone();
        for part in folder {
            real_folder = self.own_folder(&real_folder.join(part))?;
            if !self.holds(&real_folder) {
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

    /// Makes sure that there is a folder at `path`, and returns its real path. A link that leads out gives way to a copy.
    fn own_folder(&self, path: &Path) -> io::Result<PathBuf> {
        if path.is_symlink() && !path.canonicalize().is_ok_and(|real| self.holds(&real)) {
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
    pub(super) fn holds(&self, real: &Path) -> bool {
        real.starts_with(&self.top) || self.top.canonicalize().is_ok_and(|top| real.starts_with(top))
    }

    /// Marks a file, or all of a folder, as not the plugin's doing.
    pub fn claim(&self, path: &Path) {
        lock(&self.ours).insert(path.to_owned());
    }

    /// Whether the path is claimed, or is a folder that all sandboxes share.
    pub fn is_ours(&self, path: &Path) -> bool {
        lock(&self.ours).contains(path) || isolation::is_mounted(path)
    }

    /// Returns the modes as they were.
    pub fn make_read_only(&self, folder: &Path) -> io::Result<Vec<(PathBuf, fs::Permissions)>> {
        let mut modes = Vec::new();
        let is_plugins = |entry: &walkdir::DirEntry| !entry.path_is_symlink() && !self.is_ours(entry.path());
        for entry in WalkDir::new(folder).into_iter().filter_entry(is_plugins) {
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
