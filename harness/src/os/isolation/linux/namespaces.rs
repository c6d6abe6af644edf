//! Confinement by namespaces: a private view of the files, and a network that has only loopback.

use std::fs;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use rustix::mount::{MountPropagationFlags, mount_bind, mount_change};
use rustix::process::{getegid, geteuid};
use rustix::thread::UnshareFlags;

use super::view;
use crate::os::{Boundary, lock};

/// The result of [`private_writes`]. It is a static because namespaces belong to the whole process.
static PRIVATE_WRITES: OnceLock<PathBuf> = OnceLock::new();
/// The paths that [`mount_folder`] has made.
static MOUNTED_FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Moves this process into its own namespaces. The process must still have only one thread.
pub fn enter_namespaces(boundary: &Boundary) -> io::Result<()> {
    let user = geteuid();
    let group = getegid();
    let private = UnshareFlags::NEWNS | UnshareFlags::NEWNET;
    // Root needs no user namespace, and inside one it could not read other users' files.
    if !user.is_root() || unshare(private).is_err() {
        unshare(private | UnshareFlags::NEWUSER)?;
        // The user id stays the same, because a plugin that became root could write where its author cannot.
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
        fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))?;
    }
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    let changes = view::enter(boundary)?;
    PRIVATE_WRITES.get_or_init(|| changes);
    enable_loopback()
}

/// Returns the folder that receives all writes outside the scratch folder, each under its full path.
///
/// Returns `None` if this process has no namespaces.
pub fn private_writes() -> Option<&'static Path> {
    PRIVATE_WRITES.get().map(PathBuf::as_path)
}

/// Shows the folder `from` at the new path `to`, for this process and its children only.
pub fn mount_folder(from: &Path, to: &Path) -> io::Result<()> {
    if private_writes().is_none() {
        return Err(io::Error::other("a folder can be mounted only in private namespaces"));
    }
    fs::create_dir(to)?;
    mount_bind(from, to)?;
    lock(&MOUNTED_FOLDERS).push(to.to_owned());
    Ok(())
}

/// Whether [`mount_folder`] made this path.
pub fn is_mounted(path: &Path) -> bool {
    lock(&MOUNTED_FOLDERS).iter().any(|folder| folder == path)
}

#[allow(unsafe_code)]
fn unshare(flags: UnshareFlags) -> io::Result<()> {
    // SAFETY: only `FILES` makes this call unsafe, and it is not among the flags.
    Ok(unsafe { rustix::thread::unshare_unsafe(flags) }?)
}

/// Brings up the loopback interface, which is down in a new network namespace.
#[allow(unsafe_code)]
fn enable_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(rustix::net::AddressFamily::INET, rustix::net::SocketType::DGRAM, None)?;
    let mut name = [0; libc::IFNAMSIZ];
    name[0] = b'l' as libc::c_char;
    name[1] = b'o' as libc::c_char;
    let request = libc::ifreq {
        ifr_name: name,
        ifr_ifru: libc::__c_anonymous_ifr_ifru { ifru_flags: libc::IFF_UP as libc::c_short },
    };
    // SAFETY: the socket is open, and SIOCSIFFLAGS only reads the name and flags of a whole `ifreq`.
    match unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
