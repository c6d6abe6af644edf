//! The files of a probe plugin.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde::{Deserialize, Serialize};

/// A plugin's files, by path.
pub type Files = BTreeMap<String, Entry>;

/// One file of a plugin.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Text(String),
    /// A text file that may be executed.
    Program(String),
    /// A symbolic link, with its target.
    Link(String),
}

impl From<String> for Entry {
    /// Returns a program if the text starts with `#!`, and otherwise a plain file.
    fn from(text: String) -> Self {
        if text.starts_with("#!") { Self::Program(text) } else { Self::Text(text) }
    }
}

impl Entry {
    /// Returns the content of a file, or the target of a link.
    pub fn text(&self) -> &str {
        let (Self::Text(text) | Self::Program(text) | Self::Link(text)) = self;
        text
    }
}

/// Writes `files` into `folder`.
pub fn write_files(files: &Files, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for (path, entry) in files {
        let file = folder.join(path);
        if let Some(parent) = file.parent() {
            fs::create_dir_all(parent)?;
        }
        match entry {
            Entry::Text(text) => fs::write(file, text)?,
            Entry::Program(text) => {
                fs::write(&file, text)?;
                fs::set_permissions(file, fs::Permissions::from_mode(0o755))?;
            }
            Entry::Link(target) => symlink(target, file)?,
        }
    }
    Ok(())
}
