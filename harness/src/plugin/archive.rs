//! Unpacking a release, an `npm pack` tarball or a zip, so that the gate judges what ships.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use super::folder::MAX_ENTRIES;

const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// What file managers and archivers add by themselves, in lower case.
const LITTER: [&str; 14] = [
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
    kind: Kind,
}

#[derive(Debug, thiserror::Error)]
enum Kind {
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
    /// Made last, so that no file is written through one.
    links: Vec<(PathBuf, PathBuf)>,
}

/// Unpacks into `top` and returns the plugin's folder: the archive's one top folder, such as `package`, or else `top`.
pub fn unpack(archive: &Path, top: &Path) -> Result<PathBuf, ArchiveError> {
    let unpack = || {
        let mut unpacker = Unpacker { top, bytes: 0, entries: 0, links: Vec::new() };
        fs::create_dir_all(top)?;
        match archive
            .extension()
            .map(|ending| ending.to_ascii_lowercase())
            .as_deref()
            .and_then(|ending| ending.to_str())
        {
            Some("tgz" | "gz") => unpacker.tarball(File::open(archive)?),
            Some("zip") => unpacker.zip(File::open(archive)?),
            _ => Err(Kind::UnknownFormat),
        }?;
        unpacker.make_links()?;
        let contents: Vec<PathBuf> =
            fs::read_dir(top)?.flatten().map(|entry| entry.path()).filter(|path| !is_litter(path)).collect();
        let wraps = |only: &Path| {
            only.is_dir() && only.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.'))
        };
        Ok(
            if let [only] = &contents[..]
                && wraps(only)
            {
                only.clone()
            } else {
                top.to_owned()
            },
        )
    };
    unpack().map_err(|kind| ArchiveError { path: archive.to_owned(), kind })
}

/// Whether this entry was added by the author's system. macOS stores the attributes of `name` in `._name`.
fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with("._") || name.starts_with("paxheader") || LITTER.contains(&name.as_str())
}

impl Unpacker<'_> {
    fn tarball(&mut self, file: File) -> Result<(), Kind> {
        // Headers and padding count too, or an endless extended header could be read into memory.
        let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(file).take(2 * MAX_UNPACKED_BYTES));
        for entry in archive.entries()? {
            let entry = entry?;
            let (name, kind, mode) = (entry.path()?.into_owned(), entry.header().entry_type(), entry.header().mode()?);
            let path = self.admit(&name, entry.size())?;
            match entry.link_name()?.map(|target| target.into_owned()) {
                Some(target) if kind.is_symlink() => self.links.push((name, target)),
                Some(target) => {
                    let original = File::open(self.admit(&target, 0)?)?;
                    let size = original.metadata()?.len();
                    self.admit(&name, size)?;
                    write(&path, original.take(size), mode)?;
                }
                None if kind.is_dir() => fs::create_dir_all(path)?,
                None if kind.is_file() => write(&path, entry, mode)?,
                None => {}
            }
        }
        Ok(())
    }

    fn zip(&mut self, file: File) -> Result<(), Kind> {
        let mut archive = zip::ZipArchive::new(file)?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            // Windows PowerShell writes backslashes.
            let name = entry.name()?.replace('\\', "/");
            let (size, mode, is_link) = (entry.size(), entry.unix_mode().unwrap_or(0), entry.is_symlink());
            let (path, content) = (self.admit(Path::new(&name), size)?, entry.take(size));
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

    /// Where an entry goes, once it is known to stay inside and within the limits.
    fn admit(&mut self, name: &Path, bytes: u64) -> Result<PathBuf, Kind> {
        (self.bytes, self.entries) = (self.bytes.saturating_add(bytes), self.entries + 1);
        if self.bytes > MAX_UNPACKED_BYTES || self.entries > MAX_ENTRIES {
            return Err(Kind::TooLarge);
        }
        let plain = name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if plain { Ok(self.top.join(name)) } else { Err(Kind::Escapes(name.to_owned())) }
    }

    fn make_links(&self) -> Result<(), Kind> {
        // All folders exist before any link does, so no link can be made inside another.
        self.links
            .iter()
            .filter_map(|(name, _)| name.parent())
            .try_for_each(|parent| fs::create_dir_all(self.top.join(parent)))?;
        for (name, target) in &self.links {
            let depth = name.components().filter(|part| matches!(part, Component::Normal(_))).count().saturating_sub(1);
            let climbs =
                target.components().take_while(|part| matches!(part, Component::ParentDir | Component::CurDir));
            let descends =
                target.components().skip(climbs.clone().count()).all(|part| matches!(part, Component::Normal(_)));
            if !descends || climbs.filter(|part| *part == Component::ParentDir).count() > depth {
                return Err(Kind::Escapes(name.clone()));
            }
            symlink(target, self.top.join(name))?;
        }
        Ok(())
    }
}

fn write(path: &Path, mut content: impl Read, mode: u32) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::options()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(if mode & 0o100 == 0 { 0o644 } else { 0o755 })
        .open(path)?;
    io::copy(&mut content, &mut file).map(drop)
}
