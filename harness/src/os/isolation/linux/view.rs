//! A sandbox's private view of the machine's files.
//!
//! The view is a new root folder. Each file system appears in it under an overlay, which shows the real files and keeps
//! every change in memory. All changes go to one tree, where a write to `/tmp/log` becomes `tmp/log`.
//!
//! The kernel does not let an ordinary user mount an overlay on a folder that has mounts inside. Such a folder is
//! created again in the tree of changes, and each of its entries is added to the view separately.

use std::collections::BTreeSet;
use std::ffi::{CString, OsString};
use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, CWD, FileType, Mode, StatVfsMountFlags};
use rustix::mount::{MountFlags, mount, mount_bind, mount_bind_recursive, mount_move, mount_remount};

use crate::os::Boundary;
use crate::os::boundary::TEMPORARY_FOLDERS;

/// The folders that show the kernel's state. They hold no user's files.
const KERNEL_FOLDERS: [&str; 2] = ["/proc", "/sys"];
const DEVICES: &str = "/dev";
const SHARED_MEMORY: &str = "/dev/shm";

struct View<'a> {
    hidden: &'a [PathBuf],
    mount_points: BTreeSet<PathBuf>,
    /// The folders in which a plugin is most likely to write.
    writable: Vec<PathBuf>,
    /// The folder that becomes the new root.
    root: PathBuf,
    /// The tree of changes.
    changes: PathBuf,
    /// The parent of the empty work folders, one of which each overlay needs.
    work: PathBuf,
    /// How many overlays have been tried so far.
    overlays: u32,
}

/// Makes the view the root folder of this process. Returns the folder in which the changes can be read.
pub fn enter(boundary: &Boundary) -> io::Result<PathBuf> {
    let memory = boundary.scratch.join("view");
    let likely_written = TEMPORARY_FOLDERS.iter().map(Path::new).chain(boundary.home.as_deref());
    let mut view = View {
        hidden: &boundary.hidden,
        mount_points: mount_points()?,
        writable: likely_written.filter_map(|folder| folder.canonicalize().ok()).collect(),
        root: memory.join("root"),
        changes: memory.join("changes"),
        work: memory.join("work"),
        overlays: 0,
    };
    fs::create_dir_all(&memory)?;
    mount("tmpfs", &memory, "tmpfs", MountFlags::empty(), c"size=256m")?;
    fs::create_dir(&view.root)?;
    view.prepare_changes()?;
    view.add(Path::new("/"))?;
    mount_bind(&boundary.scratch, view.in_root(&boundary.scratch))?;
    mount_bind(&view.changes, view.in_root(&memory))?;
    // After a plain `chroot`, the kernel would refuse the namespaces that some real hosts make for themselves.
    std::env::set_current_dir(&view.root)?;
    mount_move(".", "/")?;
    rustix::process::chroot(".")?;
    std::env::set_current_dir("/")?;
    Ok(memory)
}

impl View<'_> {
    /// Returns where the machine's `path` lies in the new root.
    fn in_root(&self, path: &Path) -> PathBuf {
        path_in_tree(&self.root, path)
    }

    fn is_hidden(&self, path: &Path) -> bool {
        self.hidden.iter().any(|hidden| path.starts_with(hidden))
    }

    /// Fills the tree of changes with what must be there before any overlay uses it.
    fn prepare_changes(&self) -> io::Result<()> {
        // An overlay cannot copy another user's folder, such as `/var/tmp`, when the first file is written there.
        for folder in self.writable.iter().chain(&self.mount_points) {
            if folder.is_dir() && !self.is_hidden(folder) {
                self.mirror_folder(folder)?;
            }
        }
        for path in self.hidden {
            let Some(parent) = path.parent().filter(|parent| parent.is_dir() && !self.is_hidden(parent)) else {
                continue;
            };
            self.mirror_folder(parent)?;
            let whiteout = path_in_tree(&self.changes, path);
            if !whiteout.exists() {
                // To an overlay, this device is a "whiteout": it means that the file does not exist.
                rustix::fs::mknodat(CWD, whiteout, FileType::CharacterDevice, Mode::empty(), 0)?;
            }
        }
        Ok(())
    }

    /// Creates an empty mirror of a real folder in the tree of changes. The user has the same rights in both.
    fn mirror_folder(&self, folder: &Path) -> io::Result<()> {
        let mirror = path_in_tree(&self.changes, folder);
        if mirror.is_dir() {
            return Ok(());
        }
        if let Some(parent) = folder.parent() {
            self.mirror_folder(parent)?;
        }
        let mut mode = folder.metadata()?.mode() & 0o1077;
        for (access, bit) in [(Access::READ_OK, 0o400), (Access::WRITE_OK, 0o200), (Access::EXEC_OK, 0o100)] {
            if rustix::fs::access(folder, access).is_ok() {
                mode |= bit;
            }
        }
        fs::create_dir(&mirror)?;
        fs::set_permissions(mirror, fs::Permissions::from_mode(mode))
    }

    /// Makes a real file or folder appear in the view, with all that is mounted inside it.
    fn add(&mut self, path: &Path) -> io::Result<()> {
        if KERNEL_FOLDERS.iter().any(|folder| path == Path::new(folder)) {
            return Ok(mount_bind_recursive(path, self.in_root(path))?);
        }
        if path == Path::new(DEVICES) {
            self.add_read_only(path)?;
            return self.add_if_present(Path::new(SHARED_MEMORY));
        }
        if !path.is_dir() {
            return self.add_read_only(path);
        }
        self.mirror_folder(path)?;
        if self.mount_overlay(path).is_ok() {
            for mount_point in self.mounts_directly_inside(path) {
                self.add_if_present(&mount_point)?;
            }
            return Ok(());
        }
        if self.writable.iter().any(|folder| folder == path) || !self.required_entries(path).is_empty() {
            return self.add_entries(path);
        }
        self.add_read_only(path)
    }

    /// Works like `add`, but skips a path that is hidden, is closed to this user, or no longer exists.
    fn add_if_present(&mut self, path: &Path) -> io::Result<()> {
        if self.is_hidden(path) {
            return Ok(());
        }
        match self.add(path) {
            Err(_) if !path.exists() || !self.in_root(path).exists() => Ok(()),
            result => result,
        }
    }

    fn mount_overlay(&mut self, folder: &Path) -> io::Result<()> {
        self.overlays += 1;
        let work = self.work.join(self.overlays.to_string());
        fs::create_dir_all(&work)?;
        let escape = |path: &Path| path.to_string_lossy().replace('\\', "\\\\").replace(':', "\\:").replace(',', "\\,");
        let upper = path_in_tree(&self.changes, folder);
        let options =
            format!("userxattr,lowerdir={},upperdir={},workdir={}", escape(folder), escape(&upper), escape(&work));
        Ok(mount("overlay", self.in_root(folder), "overlay", MountFlags::empty(), CString::new(options)?.as_c_str())?)
    }

    /// Mounts the folder's mirror in the view, and adds each entry of the real folder to it.
    fn add_entries(&mut self, folder: &Path) -> io::Result<()> {
        mount_bind(path_in_tree(&self.changes, folder), self.in_root(folder))?;
        // These entries are needed even if the user may enter the folder but not list it.
        let mut names = self.required_entries(folder);
        names.extend(fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()));
        for name in names {
            let path = folder.join(name);
            match self.add_entry(&path) {
                // Another program has removed the file in the meantime.
                Err(_) if path.symlink_metadata().is_err() => {}
                result => result?,
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, path: &Path) -> io::Result<()> {
        let mirror = path_in_tree(&self.changes, path);
        if self.is_hidden(path) {
            // Without an overlay, the whiteout itself would show.
            return fs::remove_file(mirror);
        }
        let metadata = path.symlink_metadata()?;
        if metadata.is_symlink() {
            return symlink(fs::read_link(path)?, mirror);
        }
        if metadata.is_dir() {
            self.mirror_folder(path)?;
        } else if metadata.is_file() {
            fs::File::create(mirror)?;
        }
        // Sockets and pipes get no mirror, so they are skipped.
        self.add_if_present(path)
    }

    fn add_read_only(&self, path: &Path) -> io::Result<()> {
        let target = self.in_root(path);
        mount_bind_recursive(path, &target)?;
        // The kernel refuses a remount that would remove one of these flags.
        let locked = StatVfsMountFlags::NOSUID | StatVfsMountFlags::NODEV | StatVfsMountFlags::NOEXEC;
        let kept = rustix::fs::statvfs(&target)?.f_flag & locked;
        let flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::from_bits_truncate(kept.bits() as u32);
        Ok(mount_remount(&target, flags, "")?)
    }

    /// Returns the entries of `folder` that lead to a mount, a hidden path or a writable folder.
    fn required_entries(&self, folder: &Path) -> BTreeSet<OsString> {
        let paths = self.mount_points.iter().chain(self.hidden).chain(&self.writable);
        paths.filter_map(|path| Some(path.strip_prefix(folder).ok()?.iter().next()?.to_owned())).collect()
    }

    fn mounts_directly_inside(&self, folder: &Path) -> Vec<PathBuf> {
        let mut outermost: Vec<PathBuf> = Vec::new();
        for path in &self.mount_points {
            let is_inside = path.starts_with(folder) && path != folder;
            if is_inside && !outermost.iter().any(|outer| path.starts_with(outer)) {
                outermost.push(path.clone());
            }
        }
        outermost
    }
}

/// Returns where the absolute `path` lies in a tree that starts at `top`.
fn path_in_tree(top: &Path, path: &Path) -> PathBuf {
    top.join(path.strip_prefix("/").unwrap_or(path))
}

/// Returns the mount points of this process, except those inside the kernel's folders.
fn mount_points() -> io::Result<BTreeSet<PathBuf>> {
    let mut points = BTreeSet::new();
    for line in String::from_utf8_lossy(&fs::read("/proc/self/mounts")?).lines() {
        let fields: Vec<&str> = line.split(' ').collect();
        let [_, point, kind, ..] = fields[..] else { continue };
        let point = point.replace("\\040", " ").replace("\\011", "\t").replace("\\012", "\n").replace("\\134", "\\");
        let point = PathBuf::from(point);
        let is_in_kernel_folder =
            point.parent().is_some_and(|parent| KERNEL_FOLDERS.iter().any(|top| parent.starts_with(top)));
        // Looking into an `autofs` folder would mount a network drive.
        if kind != "autofs" && !is_in_kernel_folder {
            points.insert(point);
        }
    }
    Ok(points)
}
