//! Copies of the author's plugin folder, and lists of its files. The folder itself is never changed.

use std::fs;
use std::io;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use crate::os::holds_dependencies;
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

/// Walks `folder` without `.git`. No hook reads the Git history, and it can be far larger than the plugin.
fn entries(folder: &Path) -> impl Iterator<Item = walkdir::Result<walkdir::DirEntry>> {
    WalkDir::new(folder).into_iter().filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git")
}

/// Checks that `folder` can be read and is within the size limits.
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

/// Makes a full, writable copy, in which no link leads back to the author's files.
pub fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    copy_linked_tree(&from.canonicalize()?, to, &[])
}

/// Copies `from` to `to`. `linked_from` lists the folders whose links led to `from`.
fn copy_linked_tree(from: &Path, to: &Path, linked_from: &[&Path]) -> io::Result<()> {
    fs::create_dir_all(to)?;
    let real_to = to.canonicalize()?;
    // The scratch folder may lie inside the plugin, for example when the plugin is `.` in the temporary folder.
    let scratch = real_to.parent().filter(|parent| parent.starts_with(from) && *parent != from).unwrap_or(&real_to);
    let roots = [linked_from, &[from]].concat();
    for entry in entries(from) {
        let entry = entry?;
        if entry.path().starts_with(scratch) {
            continue;
        }
        let target = to.join(relative(from, entry.path()));
        if entry.file_type().is_symlink() {
            copy_link(from, &entry, &target, &roots)?;
        } else {
            copy_entry(&entry, &target)?;
        }
    }
    Ok(())
}

/// Returns the author's own files, folders and links in sorted order, without `.git` and installed dependencies.
pub fn own_entries(folder: &Path) -> impl Iterator<Item = walkdir::DirEntry> + use<> {
    let is_authors_own = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !(entry.file_name() == ".git" || (!entry.file_type().is_file() && holds_dependencies(entry.path())))
    };
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_authors_own).flatten()
}

/// Returns the files among [`own_entries`].
pub fn own_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    own_entries(folder).filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// Returns the text of each script among the author's own files.
pub fn own_code(folder: &Path) -> impl Iterator<Item = String> {
    let scripts = own_files(folder).filter(|file| is_script(file));
    scripts.filter_map(|file| fs::read_to_string(file).ok())
}

pub fn is_script(file: &Path) -> bool {
    has_ending(file, &["py", "js", "mjs", "cjs", "ts", "sh", "rb", "pl", "ps1"])
}

/// Whether the extension of `file` is one of `endings`.
pub fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|ending| endings.iter().any(|known| ending == *known))
}

/// Whether `path`, relative to the plugin's root, is bytecode that Python writes by itself.
pub fn is_python_cache(path: &Path) -> bool {
    path.iter().any(|name| name == PYTHON_CACHE || has_ending(name.as_ref(), &["pyc"]))
}

/// Copies one entry as it is, without what is inside it.
pub(super) fn copy_entry(entry: &walkdir::DirEntry, target: &Path) -> io::Result<()> {
    let kind = entry.file_type();
    if kind.is_dir() {
        fs::create_dir_all(target)
    } else if kind.is_symlink() {
        symlink(fs::read_link(entry.path())?, target)
    } else if kind.is_file() {
        copy_file(entry.path(), target)
    } else {
        Ok(())
    }
}

/// Makes `to` the same as `from`, with hard links for files.
pub(super) fn link_tree(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from).follow_root_links(false) {
        let entry = entry?;
        let target = if entry.depth() == 0 { to.to_owned() } else { to.join(relative(from, entry.path())) };
        if entry.file_type().is_file() {
            fs::hard_link(entry.path(), target)?;
        } else {
            copy_entry(&entry, &target)?;
        }
    }
    Ok(())
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    fs::set_permissions(to, fs::Permissions::from_mode(fs::metadata(to)?.permissions().mode() | 0o200))
}

/// Copies a link so that no write can reach the original through it. `roots` are the folders that are being copied.
fn copy_link(root: &Path, entry: &walkdir::DirEntry, target: &Path, roots: &[&Path]) -> io::Result<()> {
    let link_text = fs::read_link(entry.path())?;
    let destination = entry.path().canonicalize().unwrap_or_else(|_| link_text.clone());
    if let Ok(inside) = destination.strip_prefix(root) {
        let up: PathBuf = (1..entry.depth()).map(|_| "..").collect();
        return symlink(Path::new(".").join(up).join(inside), target);
    }
    // After installation, a relative link out of the plugin is broken, unless it goes all the way up to `/`.
    let levels_up = link_text.components().filter(|part| *part == Component::ParentDir).count();
    let breaks_when_installed = link_text.is_relative() && levels_up < target.components().count() - 2;
    // An interpreter, such as the `python` of a virtual environment, finds its library from where it really is.
    let is_program = link_text.parent().is_some_and(|folder| folder.ends_with("bin"))
        && destination.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    let is_device = destination.metadata().is_ok_and(|file| file.file_type().is_char_device());
    if breaks_when_installed || is_program || is_device {
        symlink(link_text, target)
    } else if destination.is_file() {
        copy_file(&destination, target)
    } else if destination.is_dir() && !roots.iter().any(|root| root.starts_with(&destination)) {
        check_size(&destination).map_err(io::Error::other)?;
        copy_linked_tree(&destination, target, roots)
    } else {
        // The link is broken or forms a loop.
        Ok(())
    }
}

pub(super) fn relative<'a>(root: &Path, path: &'a Path) -> &'a Path {
    path.strip_prefix(root).unwrap_or(path)
}
