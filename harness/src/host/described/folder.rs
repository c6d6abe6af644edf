//! The files of a described host, and the copy of them that runs in the sandboxes.

use std::io;
use std::path::{Path, PathBuf};

use crate::os::write_file;
use crate::plugin::{FolderError, check_size, copy_tree};
use crate::text::{FileError, TomlFile};

pub const DESCRIPTION_FILE: &str = "host.toml";

/// The `host.toml` of a host and its scripts.
pub enum HostFolder {
    /// The name and the text of each file of a host that comes with the harness. The first is `host.toml`.
    BuiltIn(&'static [(&'static str, &'static str)]),
    OnDisk(PathBuf),
}

/// Why a folder is not a host.
#[derive(Debug, thiserror::Error)]
pub enum HostFolderError {
    #[error("--host: {} has no `{DESCRIPTION_FILE}`, so it does not describe a host", .0.display())]
    NoDescription(PathBuf),
    #[error("--host: {0}")]
    Folder(#[from] FolderError),
    #[error(transparent)]
    Description(#[from] FileError),
}

impl HostFolder {
    /// Returns the folder that the user named, either by its own path or by that of its `host.toml`.
    pub fn named(path: &Path) -> Result<Self, HostFolderError> {
        let folder = match path.parent() {
            Some(parent) if path.ends_with(DESCRIPTION_FILE) && path.is_file() => Path::new(".").join(parent),
            _ => path.to_owned(),
        };
        if !folder.join(DESCRIPTION_FILE).is_file() {
            return Err(HostFolderError::NoDescription(path.to_owned()));
        }
        check_size(&folder)?;
        Ok(Self::OnDisk(folder))
    }

    pub fn description_file(&self) -> Result<TomlFile, FileError> {
        match self {
            Self::BuiltIn(files) => Ok(TomlFile { name: files[0].0.to_owned(), text: files[0].1.to_owned() }),
            Self::OnDisk(folder) => TomlFile::read(&folder.join(DESCRIPTION_FILE)),
        }
    }

    pub fn has_file(&self, path: &str) -> bool {
        match self {
            Self::BuiltIn(files) => files.iter().any(|(name, _)| *name == path),
            Self::OnDisk(folder) => folder.join(path).is_file(),
        }
    }

    pub fn copy_to(&self, to: &Path) -> io::Result<()> {
        match self {
            Self::BuiltIn(files) => files.iter().try_for_each(|(name, text)| write_file(&to.join(name), text)),
            Self::OnDisk(folder) => copy_tree(folder, to),
        }
    }
}
