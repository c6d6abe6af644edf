//! The unpacking of a release archive (an `npm pack` tarball or a zip file), so that the files that ship are tested.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use super::folder::MAX_ENTRIES;
use crate::os::create_parent;

const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// The names of the files that file managers and archivers add by themselves, in lower case.
const SYSTEM_FILES: [&str; 14] = [
    "__macosx",
    ".ds_store",
    ".appledouble",
    ".localized",
    ".fseventsd",
    ".spotlight-v100",
    ".trashes",
    "icon\r",
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    ".directory",
    "@eadir",
    "pax_global_header",
];

#[derive(Debug, thiserror::Error)]
#[error("cannot unpack {}: {kind}", path.display())]
pub struct ArchiveError {
    path: PathBuf,
    kind: ErrorKind,
}

#[derive(Debug, thiserror::Error)]
enum ErrorKind {
    #[error("a plugin is a folder, or a .tgz, .tar.gz or .zip file")]
    UnknownFormat,
    #[error("the entry `{}` leads outside the archive", .0.display())]
    Escapes(PathBuf),
    #[error("it unpacks to more than 256 MiB or 100,000 entries")]
    TooLarge,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Zip(#[from] zip::result::ZipError),
}

struct Unpacker<'a> {
    top: &'a Path,
    bytes: u64,
    entries: usize,
    /// The name and target of each link. Links are made last, so that no file is written through one.
    links: Vec<(PathBuf, PathBuf)>,
}

/// Unpacks `archive` into `top`, and returns the plugin's folder.
///
/// That is the archive's only top folder, such as `package`, or else `top` itself.
pub fn unpack(archive: &Path, top: &Path) -> Result<PathBuf, ArchiveError> {
    let unpacked = extract(archive, top).and_then(|()| plugin_folder(top));
    unpacked.map_err(|kind| ArchiveError { path: archive.to_owned(), kind })
}

fn extract(archive: &Path, top: &Path) -> Result<(), ErrorKind> {
    let mut unpacker = Unpacker { top, bytes: 0, entries: 0, links: Vec::new() };
    fs::create_dir_all(top)?;
    let extension = archive.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        Some("tgz" | "gz") => unpacker.extract_tarball(File::open(archive)?)?,
        Some("zip") => unpacker.extract_zip(File::open(archive)?)?,
        _ => return Err(ErrorKind::UnknownFormat),
    }
    unpacker.make_links()
}

fn plugin_folder(top: &Path) -> Result<PathBuf, ErrorKind> {
    let paths = fs::read_dir(top)?.flatten().map(|entry| entry.path());
    let contents: Vec<PathBuf> = paths.filter(|path| !is_system_file(path)).collect();
    if let [only] = &contents[..]
        && only.is_dir()
        && only.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.'))
    {
        return Ok(only.clone());
    }
    Ok(top.to_owned())
}

/// Whether this entry was added by the author's system. macOS stores the attributes of `name` in `._name`.
fn is_system_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with("._") || name.starts_with("paxheader") || SYSTEM_FILES.contains(&name.as_str())
}

impl Unpacker<'_> {
    fn extract_tarball(&mut self, file: File) -> Result<(), ErrorKind> {
        // The limit includes headers and padding. Otherwise an endless extended header could be read into memory.
        let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(file).take(2 * MAX_UNPACKED_BYTES));
        for entry in archive.entries()? {
            let entry = entry?;
            let name = entry.path()?.into_owned();
            let kind = entry.header().entry_type();
            let mode = entry.header().mode()?;
            let path = self.checked_path(&name, entry.size())?;
            match entry.link_name()?.map(|target| target.into_owned()) {
                Some(target) if kind.is_symlink() => self.links.push((name, target)),
                // A hard link becomes a copy.
                Some(target) => {
                    let original = File::open(self.checked_path(&target, 0)?)?;
                    let size = original.metadata()?.len();
                    self.checked_path(&name, size)?;
                    write(&path, original.take(size), mode)?;
                }
                None if kind.is_dir() => fs::create_dir_all(path)?,
                None if kind.is_file() => write(&path, entry, mode)?,
                None => {}
            }
        }
        Ok(())
    }

    fn extract_zip(&mut self, file: File) -> Result<(), ErrorKind> {
        let mut archive = zip::ZipArchive::new(file)?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            // Windows PowerShell writes backslashes.
            let name = entry.name()?.replace('\\', "/");
            let size = entry.size();
            let mode = entry.unix_mode().unwrap_or(0);
            let is_link = entry.is_symlink();
            let path = self.checked_path(Path::new(&name), size)?;
            let content = entry.take(size);
            if is_link {
                self.links.push((name.into(), io::read_to_string(content)?.into()));
            } else if name.ends_with('/') {
                fs::create_dir_all(path)?;
            } else {
                write(&path, content, mode)?;
            }
        }
        Ok(())
    }

    /// Counts an entry towards the limits, checks that it stays inside the archive, and returns its path on disk.
    fn checked_path(&mut self, name: &Path, bytes: u64) -> Result<PathBuf, ErrorKind> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.entries += 1;
        if self.bytes > MAX_UNPACKED_BYTES || self.entries > MAX_ENTRIES {
            return Err(ErrorKind::TooLarge);
        }
        let stays_inside = name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if stays_inside { Ok(self.top.join(name)) } else { Err(ErrorKind::Escapes(name.to_owned())) }
    }

    fn make_links(&self) -> Result<(), ErrorKind> {
        // All folders exist before any link does, so no link can be made inside another.
        for (name, _) in &self.links {
            if let Some(parent) = name.parent() {
                fs::create_dir_all(self.top.join(parent))?;
            }
        }
        for (name, target) in &self.links {
            if !link_stays_inside(name, target) {
                return Err(ErrorKind::Escapes(name.clone()));
            }
            symlink(target, self.top.join(name))?;
        }
        Ok(())
    }
}

/// Whether the link `name` points inside the archive. Its target may go up first, but after that only down.
fn link_stays_inside(name: &Path, target: &Path) -> bool {
    let is_name = |part: &Component| matches!(part, Component::Normal(_));
    let depth = name.components().filter(is_name).count().saturating_sub(1);
    let parts: Vec<Component> = target.components().collect();
    let leading = parts.iter().take_while(|part| matches!(part, Component::ParentDir | Component::CurDir)).count();
    let (upward, downward) = parts.split_at(leading);
    let levels_up = upward.iter().filter(|part| **part == Component::ParentDir).count();
    levels_up <= depth && downward.iter().all(is_name)
}

/// Writes an unpacked file. Of `mode`, only the owner's permission to execute is kept.
fn write(path: &Path, mut content: impl Read, mode: u32) -> io::Result<()> {
    create_parent(path)?;
    let mode = if mode & 0o100 == 0 { 0o644 } else { 0o755 };
    let mut file = File::options().write(true).create(true).truncate(true).mode(mode).open(path)?;
    io::copy(&mut content, &mut file)?;
    Ok(())
}
