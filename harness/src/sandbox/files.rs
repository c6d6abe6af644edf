//! Watching what a plugin writes: its log, its own folder, any other place, and how much.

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

type Stamp = (u64, Option<SystemTime>);

#[derive(Debug, Clone)]
pub struct FileWatch {
    sandbox: Sandbox,
    root: PathBuf,
    /// Every file as it was right after installing.
    installed: BTreeMap<PathBuf, Stamp>,
    log_offsets: BTreeMap<PathBuf, u64>,
}

impl FileWatch {
    /// Starts watching; `root` is the installed plugin.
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

    fn files(&self) -> impl Iterator<Item = (PathBuf, Stamp)> {
        let world =
            WalkDir::new(self.sandbox.world()).into_iter().filter_entry(|entry| !self.sandbox.is_ours(entry.path()));
        // Python compiles the machine's own packages as it imports them.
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

    /// The real path and the size of each log. One that is a link to a file outside the sandbox is not ours to touch.
    fn logs(&self) -> impl Iterator<Item = (PathBuf, u64)> {
        self.files().filter(|(path, _)| path.ends_with(LOG_NAME)).filter_map(|(path, _)| {
            let real = path.canonicalize().ok()?;
            let metadata = real.metadata().ok()?;
            let is_inside = self.sandbox.holds(&real) || outside_path(&real).is_some();
            (is_inside && metadata.is_file()).then_some((real, metadata.len()))
        })
    }

    pub fn overflow(&self) -> Option<String> {
        let (files, bytes) = self
            .changed()
            .take(MAX_WRITTEN_FILES + 1)
            .fold((0, 0), |(files, bytes), (_, stamp)| (files + 1, bytes + stamp.0));
        (files > MAX_WRITTEN_FILES || bytes > MAX_WRITTEN_BYTES)
            .then(|| "it wrote more than 32 MiB or 5,000 files".to_owned())
    }

    /// What the logs gained since the last call.
    pub fn read_logs(&mut self) -> LogState {
        let mut state = LogState::default();
        for (path, bytes) in self.logs().collect::<Vec<_>>() {
            let known = self.log_offsets.insert(path.clone(), bytes).filter(|known| *known <= bytes).unwrap_or(0);
            let added = read_from(&path, known, MAX_NEW_LOG_BYTES).unwrap_or_default();
            state.new_lines.extend(added.lines().map(|line| text::clip(line, 300)));
            state.bytes = state.bytes.max(Some(bytes));
        }
        state
    }

    pub fn grow_logs(&mut self, bytes: u64) -> io::Result<()> {
        const LINE: &str = "{\"ev\":\"an earlier event\"}\n";
        for (path, size) in self.logs().collect::<Vec<_>>() {
            let padding = LINE.repeat((bytes.saturating_sub(size) as usize).div_ceil(LINE.len()));
            fs::OpenOptions::new().append(true).open(&path)?.write_all(padding.as_bytes())?;
            self.log_offsets.insert(path, size + padding.len() as u64);
        }
        Ok(())
    }

    /// The files that the plugin made, changed or removed, and which of `secrets` each holds.
    pub fn written(&self, secrets: &[&str]) -> Vec<WrittenFile> {
        let removed = self
            .installed
            .keys()
            .filter(|path| path.starts_with(&self.root) && path.symlink_metadata().is_err())
            .cloned();
        let describe = |path: PathBuf| {
            let worth_reading = !secrets.is_empty() && path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
            let content =
                worth_reading.then(|| read_from(&path, 0, MAX_WRITTEN_BYTES).ok()).flatten().unwrap_or_default();
            let relative = |base: &Path| path.strip_prefix(base).ok().map(|relative| relative.display().to_string());
            let name = relative(&self.sandbox.world()).or_else(|| outside_path(&path)).unwrap_or_default();
            WrittenFile {
                secrets: secrets
                    .iter()
                    .filter(|secret| content.contains(**secret) || name.contains(**secret))
                    .map(|secret| (*secret).to_owned())
                    .collect(),
                in_plugin: relative(&self.root),
                shipped: self.installed.contains_key(&path),
                path: name,
            }
        };
        self.changed().map(|(path, _)| path).chain(removed).take(MAX_WRITTEN_FILES).map(describe).collect()
    }
}

/// The path that the plugin used, if `path` is where a write outside the scratch folder was kept.
fn outside_path(path: &Path) -> Option<String> {
    let relative = path.strip_prefix(isolation::private_writes()?).ok()?;
    Some(Path::new("/").join(relative).display().to_string())
}

fn read_from(path: &Path, offset: u64, limit: u64) -> io::Result<String> {
    let (mut file, mut bytes) = (fs::File::open(path)?, Vec::new());
    file.seek(io::SeekFrom::Start(offset))?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
