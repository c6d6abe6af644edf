//! The script that stands in for `rsrs` on Linux and macOS.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::error::if_present;

/// The longest `#!` line that every kernel reads whole.
const MAX_FIRST_LINE_BYTES: usize = 127;

/// Writes an executable script at `path` that runs `words`, followed by its own arguments.
pub fn write_command(path: &Path, words: &[&OsStr]) -> io::Result<()> {
    let words: Vec<&[u8]> = words.iter().map(|word| word.as_bytes()).collect();
    let script = direct_script(&words).unwrap_or_else(|| shell_script(&words));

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

/// Returns a script whose `#!` line has the first two words, which saves starting a shell. Each other word has a line.
///
/// Returns `None` if such a line cannot hold the words.
fn direct_script(words: &[&[u8]]) -> Option<Vec<u8>> {
    let [program, command, origin, dir, label] = words else { return None };
    let first_line = [b"#!", *program, b" ", *command].concat();
    let has_space = program.iter().chain(*command).any(u8::is_ascii_whitespace);
    let fits = program.starts_with(b"/") && !has_space && first_line.len() < MAX_FIRST_LINE_BYTES;
    (fits && !words.concat().contains(&b'\n')).then(|| [&first_line, *origin, *dir, *label].join(&b'\n'))
}

fn shell_script(words: &[&[u8]]) -> Vec<u8> {
    let mut script = b"#!/bin/sh\nexec".to_vec();
    for word in words {
        let parts: Vec<_> = word.split(|&byte| byte == b'\'').collect();
        script.extend(b" '");
        script.extend(parts.join(&br"'\''"[..]));
        script.push(b'\'');
    }
    script.extend(b" \"$@\"\n");
    script
}

/// Returns the words that a script without a shell holds. The kernel gives the program only that script's path.
pub fn words_in_script(path: &Path) -> Option<Vec<OsString>> {
    let script = fs::read(path).ok()?;
    Some(script.split(|&byte| byte == b'\n').skip(1).map(|word| OsStr::from_bytes(word).to_owned()).collect())
}

/// Returns no arguments, because on this system the installed script passes them itself.
pub fn installed_arguments() -> Vec<OsString> {
    Vec::new()
}
