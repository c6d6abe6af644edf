//! The package writer. It replaces the adapter's own files, and leaves the other files in the folder unchanged.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::launcher;
use super::program::BINARY;
use super::{PackageError, Platforms, Program, settings};
use crate::dialect::Host;
use crate::os;

pub const SKILL: &str = "skills/respire/SKILL.md";

/// One file of a package. Its path is relative to the package's folder.
pub struct File {
    pub(super) path: String,
    pub(super) bytes: Vec<u8>,
    mode: u32,
}

impl File {
    pub fn new(path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.to_owned(), bytes: bytes.into(), mode: 0o644 }
    }

    pub fn json(path: &str, value: &Value) -> Self {
        Self::new(path, format!("{value:#}\n"))
    }

    pub(super) fn executable(path: &str, bytes: Vec<u8>) -> Self {
        Self { mode: 0o755, ..Self::new(path, bytes) }
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        // A new file takes the old one's place: a running program cannot be written to, a link must not be followed,
        // and a write that fails must leave the old file whole.
        let draft = path.with_added_extension("respire-adapter-draft");
        remove(&draft)?;
        let written = os::create_new(&draft, self.mode)?.write_all(&self.bytes);
        let written = written.and_then(|()| fs::rename(&draft, path));
        if written.is_err() {
            let _ = remove(&draft);
        }
        written
    }
}

/// Writes the plugin for `host` into `dir`, which must be new, empty or an earlier package. In an earlier package only
/// the adapter's own files are replaced, so that a `respire.config.json` stays, and so does everything that the author
/// wrote in `respire-conform.toml`.
pub fn package(host: &str, dir: &Path, program: &Program) -> Result<(), PackageError> {
    let host = Host::named(host).ok_or_else(|| PackageError::UnknownHost(host.to_owned()))?;
    let loaded = program.load()?;
    let platforms = loaded.platforms();
    let earlier = earlier_host(dir)?;
    // The launcher is written first, so that the folder is recognised as a package even if a later write fails.
    let mut files = vec![launcher::file(host, &loaded), File::new(SKILL, include_bytes!("../../assets/SKILL.md"))];
    if let Some(settings) = settings::file(host, &platforms, earlier.unwrap_or(host), dir)? {
        files.push(settings);
    }
    files.extend((host.files)(&platforms));
    files.extend(loaded.into_files());
    if let Some(limit) = host.max_file_bytes
        && let Some(file) = files.iter().find(|file| file.bytes.len() > limit)
    {
        return Err(PackageError::TooLarge {
            path: file.path.clone(),
            bytes: file.bytes.len(),
            host: host.name,
            limit,
        });
    }

    if let Some(earlier) = earlier {
        for path in earlier_files(earlier, dir) {
            remove(&path).map_err(|source| PackageError::Write { path: path.clone(), source })?;
            remove_empty_parents(&path, dir);
        }
    }
    for file in &files {
        let path = dir.join(&file.path);
        file.write(&path).map_err(|source| PackageError::Write { path, source })?;
    }
    Ok(())
}

/// Removes the folders between `path` and `dir`, and stops at the first one that is not empty.
fn remove_empty_parents(path: &Path, dir: &Path) {
    for folder in path.ancestors().skip(1) {
        if folder == dir || fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

/// Returns the host of the package that is already in `dir`, or `None` for a new or empty folder.
fn earlier_host(dir: &Path) -> Result<Option<&'static Host>, PackageError> {
    let is_empty = match fs::read_dir(dir) {
        Ok(mut entries) => entries.next().is_none(),
        Err(error) if error.kind() == ErrorKind::NotFound && !dir.as_os_str().is_empty() => true,
        Err(source) => {
            return Err(PackageError::Read { path: dir.to_owned(), source });
        }
    };
    if is_empty {
        return Ok(None);
    }
    match launcher::host_of(dir) {
        Some(earlier) => Ok(Some(earlier)),
        None => Err(PackageError::Occupied(dir.to_owned())),
    }
}

/// Returns the manifests and programs of the package that is already in `dir`.
fn earlier_files(earlier: &Host, dir: &Path) -> Vec<PathBuf> {
    let programs = fs::read_dir(dir.join("bin")).into_iter().flatten().flatten();
    let programs = programs.filter(|entry| entry.file_name().to_string_lossy().starts_with(BINARY));
    (earlier.files)(&Platforms::all())
        .iter()
        .map(|file| dir.join(&file.path))
        .chain(programs.map(|entry| entry.path()))
        .collect()
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
