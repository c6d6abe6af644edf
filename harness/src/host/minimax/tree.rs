//! MiniMax Code's rules for a plugin's whole file tree.

use std::collections::HashSet;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::{fs, io};

use walkdir::WalkDir;

use crate::host::common::files::require;

const MIB: u64 = 1 << 20;

/// Checks every file and folder under `root`. `plain_names` is set for MiniMax's own layout, which allows fewer names.
pub fn check(root: &Path, plain_names: bool) -> Result<(), String> {
    let mut lower_case_paths = HashSet::new();
    let mut files = 0;
    let mut bytes = 0;
    // The Git history is not part of a release.
    let released = WalkDir::new(root)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    for (index, entry) in released.flatten().enumerate() {
        let Ok(metadata) = entry.metadata() else { continue };
        let name = entry.file_name().to_string_lossy();
        let size = if metadata.is_file() { metadata.len() } else { 0 };
        files += u32::from(metadata.is_file());
        bytes += size;
        let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        let suits_windows = !name.ends_with('.') && !is_device_name(&name);
        let path = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy();
        let rules = [
            (!metadata.is_symlink(), "is a symbolic link"),
            (plain || !plain_names, "has a character outside A-Z a-z 0-9 . _ - in its name"),
            (suits_windows || !plain_names, "has a name that Windows does not allow"),
            (
                !name.contains(|c: char| c == '\\' || c.is_ascii_control()),
                "has a backslash or a control character in its name",
            ),
            (name.len() <= 128 && path.len() <= 512, "has a name over 128 bytes, or a path over 512 bytes"),
            (lower_case_paths.insert(path.to_lowercase()), "differs from another name only in capitals"),
            (!metadata.is_file() || metadata.nlink() == 1, "is a hard link"),
            (entry.depth() <= 16, "is more than 16 folders deep"),
            (size <= 16 * MIB, "is over 16 MiB"),
            (files <= 1024 && index < 2048, "is past the limit of 1,024 files or 2,048 entries"),
            (bytes <= 64 * MIB, "is past the limit of 64 MiB in all"),
        ];
        for (is_met, problem) in rules {
            require(is_met, || format!("`{path}` {problem}"))?;
        }
    }
    Ok(())
}

/// Makes every file executable. MiniMax does this to the copy that hooks run from.
pub fn make_executable(root: &Path) -> io::Result<()> {
    for entry in WalkDir::new(root).into_iter().flatten() {
        if entry.file_type().is_file() {
            fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o755))?;
        }
    }
    Ok(())
}

fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    )
}
