//! The installed command that stands in for `rsrs`.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::{fs, io};

use crate::os;

/// The first argument of a process that the script started. The engine's folder and the label follow.
pub const FROM_SCRIPT: &str = "script";
/// The first argument of a process that the launcher started.
pub const FROM_LAUNCHER: &str = "child";

/// Writes the command at `path`.
pub fn write(path: &Path, program: &[OsString], dir: &Path, label: &str) -> io::Result<()> {
    let ours = [OsStr::new(FROM_SCRIPT), dir.as_os_str(), OsStr::new(label)];
    let words: Vec<_> = program.iter().map(OsString::as_os_str).chain(ours).collect();
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    os::write_command(path, &words)
}
