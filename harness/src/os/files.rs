//! Small operations on files and folders.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Writes a file, and creates its folder if necessary.
pub fn write_file(path: &Path, content: &str) -> io::Result<()> {
    create_parent(path)?;
    fs::write(path, content)
}

/// Creates the folder that `path` lies in, if it does not exist.
pub fn create_parent(path: &Path) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    Ok(())
}

/// Writes an executable `sh` script.
pub fn write_script(path: &Path, body: &str) -> io::Result<()> {
    write_file(path, &format!("#!/bin/sh\n{body}\n"))?;
    fs::set_permissions(path, fs::Permissions::from_mode(0o755))
}

/// Removes a folder, even where parts of it were made read-only.
pub fn remove_tree(folder: &Path) -> io::Result<()> {
    if fs::remove_dir_all(folder).is_ok() {
        return Ok(());
    }
    make_folders_writable(folder)?;
    fs::remove_dir_all(folder)
}

fn make_folders_writable(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            make_folders_writable(&entry.path())?;
        }
    }
    Ok(())
}

/// Whether `folder` is `node_modules` or a Python virtual environment.
pub fn holds_dependencies(folder: &Path) -> bool {
    folder.ends_with("node_modules") || folder.join("pyvenv.cfg").is_file()
}
