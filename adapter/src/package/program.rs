//! The program that a package runs.

use std::env::consts::{EXE_SUFFIX, OS};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{File, PackageError, Platforms};

pub(super) const BINARY: &str = "respire-adapter";
/// The path of a package's one program for Windows. Hosts start it without the launcher, so nothing can choose there.
pub(super) const WINDOWS_PROGRAM: &str = "bin/respire-adapter.exe";

/// An operating system with a processor.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Machine {
    system: &'static str,
    is_arm: bool,
    /// The `case` pattern that matches the output of `uname -sm` there.
    pub pattern: &'static str,
}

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
    PerPlatform(Vec<(Machine, File)>),
    Command(&'a [OsString]),
}

impl Program {
    pub(super) fn load(&self) -> Result<LoadedProgram<'_>, PackageError> {
        match self {
            Self::Binary(path) => Ok(LoadedProgram::Binary(read(path, &format!("bin/{BINARY}{EXE_SUFFIX}"))?)),
            Self::Command(words) if !words.is_empty() => Ok(LoadedProgram::Command(words)),
            Self::PerTarget(builds) if !builds.is_empty() => Ok(LoadedProgram::PerPlatform(read_builds(builds)?)),
            _ => Err(PackageError::NoProgram),
        }
    }
}

impl LoadedProgram<'_> {
    pub(super) fn platforms(&self) -> Platforms {
        match self {
            Self::PerPlatform(builds) => {
                Platforms::of(&builds.iter().map(|(machine, _)| machine.system).collect::<Vec<_>>())
            }
            Self::Binary(_) | Self::Command(_) => Platforms::of(&[OS]),
        }
    }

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
    Ok(File::executable(name, bytes))
}

fn read_builds(builds: &[(String, PathBuf)]) -> Result<Vec<(Machine, File)>, PackageError> {
    let mut loaded: Vec<(Machine, File)> = Vec::new();
    for (target, path) in builds {
        let machine = machine(target).ok_or_else(|| PackageError::UnknownTarget(target.clone()))?;
        if let Some(other) = loaded.iter().position(|(taken, _)| *taken == machine) {
            return Err(PackageError::SamePlatform(builds[other].0.clone(), target.clone()));
        }
        let name =
            if machine.system == "windows" { WINDOWS_PROGRAM.to_owned() } else { format!("bin/{BINARY}-{target}") };
        loaded.push((machine, read(path, &name)?));
    }
    // Windows on Arm also runs programs for x86_64, so that build serves both.
    if loaded.iter().any(|(machine, _)| machine.system == "windows" && !machine.is_arm) {
        loaded.retain(|(machine, _)| machine.system != "windows" || !machine.is_arm);
    }
    Ok(loaded)
}

/// Returns the machine for which a Rust target builds.
fn machine(target: &str) -> Option<Machine> {
    let (processor, rest) = target.split_once('-')?;
    let (system, pattern) = match (processor, rest) {
        ("x86_64", "unknown-linux-gnu" | "unknown-linux-musl") => ("linux", "'Linux x86_64'"),
        ("aarch64", "unknown-linux-gnu" | "unknown-linux-musl") => ("linux", "'Linux aarch64' | 'Linux arm64'"),
        ("x86_64", "apple-darwin") => ("macos", "'Darwin x86_64'"),
        ("aarch64", "apple-darwin") => ("macos", "'Darwin arm64'"),
        ("x86_64" | "aarch64", "pc-windows-msvc" | "pc-windows-gnu" | "pc-windows-gnullvm") => {
            ("windows", "MINGW* | MSYS* | CYGWIN*")
        }
        _ => return None,
    };
    Some(Machine { system, is_arm: processor == "aarch64", pattern })
}
