//! The files of a plugin that Windows cannot hold or read.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use walkdir::DirEntry;

use crate::plugin::{has_ending, own_entries};
use crate::text::quote;

const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];
const BYTE_ORDER_MARKS: [&[u8]; 2] = [b"\xEF\xBB\xBF", b"\xFF\xFE"];

pub fn problems(root: &Path) -> Vec<String> {
    let mut problems = Vec::new();
    let mut by_lower_case = HashMap::new();
    for entry in own_entries(root).filter(|entry| entry.depth() > 0) {
        let path = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy().into_owned();
        if let Some(twin) = by_lower_case.insert(path.to_lowercase(), path.clone()) {
            problems.push(format!("{} and {} differ only in case", quote(&twin), quote(&path)));
        } else if let Some(fault) = fault_of(&entry) {
            problems.push(format!("{} {fault}", quote(&path)));
        }
    }
    problems
}

fn fault_of(entry: &DirEntry) -> Option<&'static str> {
    let name = entry.file_name().to_string_lossy().to_lowercase();
    let stem = name.split('.').next().unwrap_or_default().trim_end();
    let is_port = matches!(stem.as_bytes(), [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']);
    if DEVICES.contains(&stem) || is_port {
        Some("has the name of a device")
    } else if name.contains(|c: char| c.is_ascii_control() || r#"<>:"\|?*"#.contains(c)) {
        Some("has a character that Windows does not allow in a name")
    } else if name.ends_with(['.', ' ']) {
        Some("ends with a dot or a space")
    } else if entry.path_is_symlink() && !name.ends_with(".md") {
        Some("is a symbolic link")
    } else if has_ending(entry.path(), &["ps1"]) && is_misread_by_powershell(entry.path()) {
        Some("is not ASCII and has no byte order mark, so PowerShell 5.1 misreads it")
    } else {
        None
    }
}

fn is_misread_by_powershell(script: &Path) -> bool {
    fs::read(script)
        .is_ok_and(|bytes| !bytes.is_ascii() && !BYTE_ORDER_MARKS.iter().any(|mark| bytes.starts_with(mark)))
}
