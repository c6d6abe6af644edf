//! The two-line script that stands in for `rsrs` on Linux and macOS.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::error::if_present;

/// Writes an executable script at `path` that runs `words`, followed by its own arguments.
pub fn write_command(path: &Path, words: &[&OsStr]) -> io::Result<()> {
    let mut script = b"#!/bin/sh\nexec".to_vec();
    for word in words {
        let parts: Vec<_> = word.as_bytes().split(|&byte| byte == b'\'').collect();
        script.extend(b" '");
        script.extend(parts.join(&br"'\''"[..]));
        script.push(b'\'');
    }
    script.extend(b" \"$@\"\n");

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

/// Returns no arguments, because on this system the installed script passes them itself.
pub fn installed_arguments() -> Vec<OsString> {
    Vec::new()
}
