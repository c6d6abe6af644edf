//! What Codex installs of a plugin. It copies files and folders, and leaves out every symbolic link.

use std::fs;
use std::io;
use std::path::Path;

use walkdir::WalkDir;

/// Whether `file`, or a folder on the way to it, is a link.
pub(super) fn is_behind_link(root: &Path, file: &str) -> bool {
    Path::new(file).ancestors().any(|path| path != Path::new("") && root.join(path).is_symlink())
}

/// Removes the plugin's links from its installed copy.
pub(super) fn remove_links(root: &Path) -> io::Result<()> {
    for entry in WalkDir::new(root).min_depth(1).into_iter().flatten().filter(|entry| entry.path_is_symlink()) {
        // The harness itself puts an absolute link in the place of a large folder. The plugin's links are relative.
        let stands_for_folder = entry.path().is_dir() && fs::read_link(entry.path()).is_ok_and(|to| to.is_absolute());
        if stands_for_folder {
            continue;
        }
        match fs::remove_file(entry.path()) {
            // Sandboxes share dependency folders, so another one may have removed the link.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            removed => removed?,
        }
    }
    Ok(())
}
