//! Copies of the author's folder. The folder itself is only ever read.

use std::fs;
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub(super) const MAX_BYTES: u64 = 1 << 30;
pub(super) const MAX_ENTRIES: usize = 100_000;
pub(super) const PYTHON_CACHE: &str = "__pycache__";

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("cannot read the plugin {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("the plugin {} is over the limit of 1 GiB or 100,000 files; give the plugin's own folder", .0.display())]
    TooLarge(PathBuf),
}

/// No hook reads the history, and it can be far larger than the plugin.
fn entries(folder: &Path) -> impl Iterator<Item = walkdir::Result<walkdir::DirEntry>> {
    WalkDir::new(folder).into_iter().filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git")
}

pub fn check_size(folder: &Path) -> Result<(), FolderError> {
    let unreadable = |cause: io::Error| FolderError::Unreadable { path: folder.to_owned(), cause };
    fs::read_dir(folder).map_err(unreadable)?;
    let mut bytes = 0;
    for (count, entry) in entries(folder).enumerate() {
        bytes += entry.and_then(|entry| entry.metadata()).map_err(|cause| unreadable(io::Error::other(cause)))?.len();
        if bytes > MAX_BYTES || count > MAX_ENTRIES {
            return Err(FolderError::TooLarge(folder.to_owned()));
        }
    }
    Ok(())
}

/// A full, writable copy.
pub fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    let real_from = from.canonicalize()?;
    // The scratch folder may lie inside the plugin, as when `.` is given in the temporary folder.
    let real_to = fs::create_dir_all(to).and_then(|()| to.canonicalize())?;
    for entry in entries(&real_from) {
        let entry = entry?;
        if !entry.path().starts_with(&real_to) {
            copy_entry(&real_from, &entry, to)?;
        }
    }
    Ok(())
}

/// Whether `folder` is `node_modules` or a Python virtual environment.
pub fn holds_dependencies(folder: &Path) -> bool {
    folder.ends_with("node_modules") || folder.join("pyvenv.cfg").is_file()
}

/// The author's own files, in order, without `.git` and installed dependencies.
pub fn own_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let authored = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !(entry.file_name() == ".git" || holds_dependencies(entry.path()))
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(authored).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// The text of each script among them.
pub fn own_code(folder: &Path) -> impl Iterator<Item = String> {
    let scripts = own_files(folder).filter(|file| is_script(file));
    scripts.filter_map(|file| fs::read_to_string(file).ok())
}

pub fn is_script(file: &Path) -> bool {
    has_ending(file, &["py", "js", "mjs", "cjs", "ts", "sh", "rb", "pl", "ps1"])
}

pub fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|ending| endings.iter().any(|known| ending == *known))
}

/// Whether this path, taken from the plugin's root, is bytecode that Python writes by itself.
pub fn is_python_cache(path: &Path) -> bool {
    path.iter().any(|name| name == PYTHON_CACHE || has_ending(name.as_ref(), &["pyc"]))
}

pub(super) fn copy_entry(root: &Path, entry: &walkdir::DirEntry, to: &Path) -> io::Result<()> {
    let target = to.join(relative(root, entry.path()));
    let kind = entry.file_type();
    if kind.is_dir() {
        fs::create_dir_all(target)
    } else if kind.is_symlink() {
        copy_link(root, entry, &target)
    } else if kind.is_file() {
        copy_file(entry.path(), &target)
    } else {
        Ok(())
    }
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    fs::set_permissions(to, fs::Permissions::from_mode(fs::metadata(to)?.permissions().mode() | 0o200))
}

/// A link that leads back into the folder is made relative, so that no write can reach the original through it.
fn copy_link(root: &Path, entry: &walkdir::DirEntry, target: &Path) -> io::Result<()> {
    let written = fs::read_link(entry.path())?;
    let destination = entry.path().canonicalize().unwrap_or_else(|_| written.clone());
    match destination.strip_prefix(root) {
        Ok(inside) => {
            let up: PathBuf = (1..entry.depth()).map(|_| "..").collect();
            symlink(Path::new(".").join(up).join(inside), target)
        }
        Err(_) => symlink(written, target),
    }
}

pub(super) fn relative<'a>(root: &Path, path: &'a Path) -> &'a Path {
    path.strip_prefix(root).unwrap_or(path)
}
