//! The two-line script that stands in for `rsrs`.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::error::if_present;

/// The first argument of a process that the script started. The engine's folder and the label follow.
pub const FROM_SCRIPT: &str = "script";
/// The first argument of a process that the launcher started.
pub const FROM_LAUNCHER: &str = "child";

/// Writes the executable script at `path`.
pub fn write(path: &Path, program: &[OsString], dir: &Path, label: &str) -> io::Result<()> {
    let mut script = b"#!/bin/sh\nexec".to_vec();
    let ours = [OsStr::new(FROM_SCRIPT), dir.as_os_str(), OsStr::new(label)];
    for word in program.iter().map(OsString::as_os_str).chain(ours) {
        let parts: Vec<_> = word.as_bytes().split(|&byte| byte == b'\'').collect();
        script.extend(b" '");
        script.extend(parts.join(&br"'\''"[..]));
        script.push(b'\'');
    }
    script.extend(b" \"$@\"\n");

    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    // Writing in place would follow a link, perhaps to a real engine.
    if_present(fs::remove_file(path))?;
    let mut file = File::create_new(path)?;
    file.write_all(&script)?;
    file.set_permissions(Permissions::from_mode(0o755))?;
    // A process that another thread has just forked keeps the file open for writing until it calls exec. Until then,
    // running the script fails with ETXTBSY. That process also holds this lock, so the code waits for it.
    file.lock()?;
    drop(file);
    File::open(path)?.lock_shared()
}
