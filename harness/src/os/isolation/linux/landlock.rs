//! Confinement by Landlock. With it, a process without privileges gives up file access for itself and its children.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, BitFlags, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    path_beneath_rules,
};

use crate::os::Boundary;

/// The devices that ordinary programs write to. None of them stores anything.
const DEVICES: [&str; 8] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"];

/// Forbids writes outside the scratch folder, and forbids reading or running hidden files.
///
/// The rules apply to the calling thread and to the threads that it starts later.
pub fn enter_landlock(boundary: &Boundary) -> io::Result<()> {
    restrict(boundary).map_err(io::Error::other)
}

fn restrict(boundary: &Boundary) -> Result<(), RulesetError> {
    let read: BitFlags<AccessFs> = AccessFs::ReadFile | AccessFs::Execute;
    let write = AccessFs::from_write(ABI::V3);
    // Landlock checks the target of a link, and not the link itself.
    let hidden: Vec<PathBuf> = boundary.hidden.iter().filter(|path| !path.is_symlink()).cloned().collect();
    let mut readable = Vec::new();
    collect_visible(PathBuf::from("/"), &hidden, &mut readable);
    Ruleset::default()
        // Landlock's first version forbids every move between folders, and correct plugins make such moves.
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(read | AccessFs::from_write(ABI::V2))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(write)?
        .create()?
        .add_rules(path_beneath_rules(readable, read))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::WriteFile | AccessFs::Truncate))?
        .add_rules(path_beneath_rules([&boundary.scratch], read | write))?
        .restrict_self()?;
    Ok(())
}

/// Collects the largest parts of `path` that contain nothing hidden. Landlock's rules can only allow, and cannot deny.
fn collect_visible(path: PathBuf, hidden: &[PathBuf], parts: &mut Vec<PathBuf>) {
    if hidden.contains(&path) {
        return;
    }
    if !holds_any(&path, hidden) {
        parts.push(path);
        return;
    }
    for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
            collect_visible(entry.path(), hidden, parts);
        }
    }
}

fn holds_any(folder: &Path, paths: &[PathBuf]) -> bool {
    paths.iter().any(|path| path.starts_with(folder))
}
