//! The program that a package runs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{File, PackageError};

pub(super) const BINARY: &str = "respire-adapter";

/// The program that a package's launcher starts.
#[derive(Clone, Debug)]
pub enum Program {
    /// One build, copied into the package.
    Binary(PathBuf),
    /// A build for each Rust target, all copied in; the launcher picks one.
    PerTarget(Vec<(String, PathBuf)>),
    /// Nothing is copied: the launcher runs this command, followed by the adapter's arguments.
    Command(Vec<OsString>),
}

/// A checked [`Program`], with its builds read.
pub(super) enum LoadedProgram<'a> {
    Binary(File),
    /// Each build with the `case` pattern that matches `uname -sm` on its platform.
    PerPlatform(Vec<(&'static str, File)>),
    Command(&'a [OsString]),
}

impl Program {
    pub(super) fn load(&self) -> Result<LoadedProgram<'_>, PackageError> {
        match self {
            Self::Binary(path) => Ok(LoadedProgram::Binary(read(path, BINARY)?)),
            Self::Command(words) if !words.is_empty() => Ok(LoadedProgram::Command(words)),
            Self::PerTarget(builds) if !builds.is_empty() => {
                let mut loaded: Vec<(&str, File)> = Vec::new();
                for (target, path) in builds {
                    let pattern = platform(target).ok_or_else(|| PackageError::UnknownTarget(target.clone()))?;
                    if let Some(other) = loaded.iter().position(|(taken, _)| *taken == pattern) {
                        return Err(PackageError::SamePlatform(builds[other].0.clone(), target.clone()));
                    }
                    loaded.push((pattern, read(path, &format!("{BINARY}-{target}"))?));
                }
                Ok(LoadedProgram::PerPlatform(loaded))
            }
            _ => Err(PackageError::NoProgram),
        }
    }
}

impl LoadedProgram<'_> {
    pub(super) fn into_files(self) -> Vec<File> {
        match self {
            Self::Binary(file) => vec![file],
            Self::PerPlatform(builds) => builds.into_iter().map(|(_, file)| file).collect(),
            Self::Command(_) => Vec::new(),
        }
    }
}

fn read(path: &Path, name: &str) -> Result<File, PackageError> {
    let bytes = std::fs::read(path).map_err(|source| PackageError::Read { path: path.to_owned(), source })?;
    Ok(File::executable(&format!("bin/{name}"), bytes))
}

/// Returns the `case` pattern that matches the output of `uname -sm` on a Rust target.
fn platform(target: &str) -> Option<&'static str> {
    match target.split_once('-')? {
        ("x86_64", "unknown-linux-gnu" | "unknown-linux-musl") => Some("'Linux x86_64'"),
        ("aarch64", "unknown-linux-gnu" | "unknown-linux-musl") => Some("'Linux aarch64' | 'Linux arm64'"),
        ("x86_64", "apple-darwin") => Some("'Darwin x86_64'"),
        ("aarch64", "apple-darwin") => Some("'Darwin arm64'"),
        _ => None,
    }
}
