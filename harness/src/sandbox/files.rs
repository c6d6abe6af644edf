//! The record of what a plugin writes: to its log, to its own folder and to any other place, and how much.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use super::Sandbox;
use crate::model::{LogState, WrittenFile};
use crate::os::isolation;
use crate::plugin::is_python_cache;
use crate::text;

const LOG_NAME: &str = "hook.log";
const MAX_NEW_LOG_BYTES: u64 = 64 << 10;
const MAX_WRITTEN_BYTES: u64 = 32 << 20;
const MAX_WRITTEN_FILES: usize = 5000;

/// A file's size and the time of its last change.
type Stamp = (u64, Option<SystemTime>);

/// Finds a plugin's writes by comparing the sandbox's files with their state after the installation.
#[derive(Debug, Clone)]
pub struct FileWatch {
    sandbox: Sandbox,
    /// The folder of the installed plugin.
    root: PathBuf,
    /// Every file as it was right after installing.
    installed: BTreeMap<PathBuf, Stamp>,
    /// How many bytes of each log have been read.
    log_offsets: BTreeMap<PathBuf, u64>,
}

impl FileWatch {
    /// Starts watching. `root` is the folder of the installed plugin.
    pub fn new(sandbox: &Sandbox, root: &Path) -> Self {
        let mut watch = Self {
            sandbox: sandbox.clone(),
            root: root.to_owned(),
            installed: BTreeMap::new(),
            log_offsets: BTreeMap::new(),
        };
        watch.installed = watch.files().collect();
        watch.log_offsets = watch.logs().collect();
        watch
    }

    /// Returns every file that the plugin could have written.
    fn files(&self) -> impl Iterator<Item = (PathBuf, Stamp)> {
        let world =
            WalkDir::new(self.sandbox.world()).into_iter().filter_entry(|entry| !self.sandbox.is_ours(entry.path()));
        // Python caches are left out, because Python compiles the machine's own packages when it imports them.
        let elsewhere = isolation::private_writes().into_iter().flat_map(|folder| {
            WalkDir::new(folder).into_iter().filter_entry(|entry| !is_python_cache(entry.file_name().as_ref()))
        });
        world.chain(elsewhere).flatten().filter(|entry| !entry.file_type().is_dir()).filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((entry.into_path(), (metadata.len(), metadata.modified().ok())))
        })
    }

    fn changed(&self) -> impl Iterator<Item = (PathBuf, Stamp)> {
        self.files().filter(|(path, stamp)| self.installed.get(path) != Some(stamp))
    }

    /// Returns the real path and the size of each log. A link to a file outside the sandbox is left out, so that the
    /// harness never changes such a file.
    fn logs(&self) -> impl Iterator<Item = (PathBuf, u64)> {
        self.files().filter(|(path, _)| path.ends_with(LOG_NAME)).filter_map(|(path, _)| {
            let real = path.canonicalize().ok()?;
            let metadata = real.metadata().ok()?;
            let is_inside = self.sandbox.contains_real_path(&real) || outside_path(&real).is_some();
            (is_inside && metadata.is_file()).then_some((real, metadata.len()))
        })
    }

    /// Returns a description of the problem if the plugin has written too much.
    pub fn overflow(&self) -> Option<String> {
        let sizes: Vec<u64> = self.changed().take(MAX_WRITTEN_FILES + 1).map(|(_, (size, _))| size).collect();
        if sizes.len() > MAX_WRITTEN_FILES || sizes.iter().sum::<u64>() > MAX_WRITTEN_BYTES {
            return Some("it wrote more than 32 MiB or 5,000 files".to_owned());
        }
        None
    }

    /// Returns what was added to the logs since the last call.
    pub fn read_logs(&mut self) -> LogState {
        let mut state = LogState::default();
        for (path, bytes) in self.logs().collect::<Vec<_>>() {
            let previous_size = self.log_offsets.insert(path.clone(), bytes).unwrap_or(0);
            // A log that has shrunk was started again.
            let offset = if previous_size <= bytes { previous_size } else { 0 };
            let added = read_from(&path, offset, MAX_NEW_LOG_BYTES).unwrap_or_default();
            state.new_lines.extend(added.lines().map(|line| text::clip(line, 300)));
            state.bytes = state.bytes.max(Some(bytes));
        }
        state
    }

    /// Pads each log to at least `bytes`, as long use would.
    pub fn grow_logs(&mut self, bytes: u64) -> io::Result<()> {
        const LINE: &str = "{\"ev\":\"an earlier event\"}\n";
        for (path, size) in self.logs().collect::<Vec<_>>() {
            let padding = LINE.repeat((bytes.saturating_sub(size) as usize).div_ceil(LINE.len()));
            fs::OpenOptions::new().append(true).open(&path)?.write_all(padding.as_bytes())?;
            self.log_offsets.insert(path, size + padding.len() as u64);
        }
        Ok(())
    }

    /// Returns the files that the plugin made, changed or removed, and which of `secrets` each one contains.
    pub fn written(&self, secrets: &[&str]) -> Vec<WrittenFile> {
        let removed = self
            .installed
            .keys()
            .filter(|path| path.starts_with(&self.root) && path.symlink_metadata().is_err())
            .cloned();
        let paths = self.changed().map(|(path, _)| path).chain(removed);
        paths.take(MAX_WRITTEN_FILES).map(|path| self.describe(&path, secrets)).collect()
    }

    fn describe(&self, path: &Path, secrets: &[&str]) -> WrittenFile {
        let mut content = String::new();
        if !secrets.is_empty() && path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            content = read_from(path, 0, MAX_WRITTEN_BYTES).unwrap_or_default();
        }
        let relative_to = |base: &Path| path.strip_prefix(base).ok().map(|relative| relative.display().to_string());
        let name = relative_to(&self.sandbox.world()).or_else(|| outside_path(path)).unwrap_or_default();
        let found = secrets.iter().filter(|secret| content.contains(**secret) || name.contains(**secret));
        WrittenFile {
            secrets: found.map(|secret| (*secret).to_owned()).collect(),
            in_plugin: relative_to(&self.root),
            in_project: relative_to(&self.sandbox.project),
            shipped: self.installed.contains_key(path),
            path: name,
        }
    }
}

/// Returns the path that the plugin used, if `path` is the private copy of a write outside the scratch folder.
fn outside_path(path: &Path) -> Option<String> {
    let relative = path.strip_prefix(isolation::private_writes()?).ok()?;
    Some(Path::new("/").join(relative).display().to_string())
}

fn read_from(path: &Path, offset: u64, limit: u64) -> io::Result<String> {
    let mut file = fs::File::open(path)?;
    let mut bytes = Vec::new();
    file.seek(io::SeekFrom::Start(offset))?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
