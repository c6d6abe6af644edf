//! The `rsrs.exe` that stands in for the engine on Windows. A batch file would let `cmd` change the arguments.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::error::if_present;

/// Copies the program that is the first of `words` to `path`, and writes the other words into a file next to it.
pub fn write_command(path: &Path, words: &[&OsStr]) -> io::Result<()> {
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let arguments: Vec<_> = arguments.iter().map(|word| word.to_string_lossy()).collect();
    replace(&arguments_file(path), &serde_json::to_vec(&arguments)?)?;
    replace(path, &fs::read(program)?)
}

/// Returns the arguments that [`crate::Engine::install`] left for this copy of the program. They go before its own.
pub fn installed_arguments() -> Vec<OsString> {
    let saved = env::current_exe().and_then(|program| fs::read(arguments_file(&program))).unwrap_or_default();
    let arguments: Vec<String> = serde_json::from_slice(&saved).unwrap_or_default();
    arguments.into_iter().map(OsString::from).collect()
}

/// Returns `None`, because no script starts the engine on this system.
pub fn words_in_script(_: &Path) -> Option<Vec<OsString>> {
    None
}

fn arguments_file(program: &Path) -> PathBuf {
    program.with_extension("arguments.json")
}

/// Writes a file unless it already holds `bytes`, because a running program cannot be replaced.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|present| present == bytes) {
        return Ok(());
    }
    // Writing in place would follow a link, perhaps to a real engine.
    if_present(fs::remove_file(path))?;
    fs::write(path, bytes)
}
