//! Small operations on files and folders.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

pub fn write_file(path: &Path, content: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, content)
}

pub fn write_script(path: &Path, body: &str) -> io::Result<()> {
    write_file(path, &format!("#!/bin/sh\n{body}\n"))?;
    fs::set_permissions(path, fs::Permissions::from_mode(0o755))
}

/// Removes a folder, even where parts of it were made read-only.
pub fn remove_tree(folder: &Path) -> io::Result<()> {
    fn unlock(folder: &Path) -> io::Result<()> {
        fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
        let subfolders =
            fs::read_dir(folder)?.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        subfolders.map(|entry| entry.path()).try_for_each(|subfolder| unlock(&subfolder))
    }
    fs::remove_dir_all(folder).or_else(|_| unlock(folder).and_then(|()| fs::remove_dir_all(folder)))
}

/// Whether `folder` is `node_modules` or a Python virtual environment.
pub fn holds_dependencies(folder: &Path) -> bool {
    folder.ends_with("node_modules") || folder.join("pyvenv.cfg").is_file()
}
