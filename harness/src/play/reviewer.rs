//! A stand-in for the second Codex that a background review starts. It notes each start and finds nothing to store.

use std::io;

use crate::sandbox::{Noted, Sandbox, write_script};
use crate::text::shell_line;

pub fn install(sandbox: &Sandbox) -> io::Result<()> {
    let notes = shell_line([sandbox.notes(Noted::Reviews).to_string_lossy()]);
    write_script(&sandbox.bin().join("codex"), &format!("[ \"$1\" = --version ] || echo review >> {notes}"))
}
