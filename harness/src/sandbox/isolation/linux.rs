//! Linux: private mounts without the real engine, and a network with only loopback.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::fs;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use rustix::fs::{CWD, FileType, Mode};
use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_change};
use rustix::process::{getegid, geteuid};
use rustix::thread::{CapabilitySet, UnshareFlags};

use crate::sandbox::RealEngines;

/// Moves this process into its own namespaces. It must still have only one thread.
pub fn enter(scratch: &Path, engines: &RealEngines) -> io::Result<()> {
    let (user, group) = (geteuid(), getegid());
    let private = UnshareFlags::NEWNS | UnshareFlags::NEWNET;
    // Root needs no user namespace, and inside one it could not read other users' files.
    if !user.is_root() || unshare(private).is_err() {
        unshare(private | UnshareFlags::NEWUSER)?;
        // The user stays who they are: a plugin that became root could write where its author cannot.
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
        fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))?;
    }
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    hide(&scratch.join("masks"), engines)?;
    raise_loopback()
}

#[allow(unsafe_code)]
fn unshare(flags: UnshareFlags) -> io::Result<()> {
    // SAFETY: only `FILES` makes this call unsafe, and it is not among the flags.
    Ok(unsafe { rustix::thread::unshare_unsafe(flags) }?)
}

/// Lays a whiteout over each engine, so that it is absent while its neighbours stay where they are.
fn hide(masks: &Path, engines: &RealEngines) -> io::Result<()> {
    let empty = |target: &Path| mount("tmpfs", target, "tmpfs", MountFlags::empty(), None);
    engines.library.as_deref().map_or(Ok(()), empty)?;
    let folders: BTreeSet<&Path> = engines.all.iter().filter_map(|engine| engine.parent()).collect();
    if !folders.is_empty() {
        fs::create_dir_all(masks)?;
        empty(masks)?;
    }
    for (index, folder) in folders.into_iter().enumerate() {
        let mask = masks.join(index.to_string());
        fs::create_dir(&mask)?;
        for name in
            engines.all.iter().filter(|engine| engine.parent() == Some(folder)).filter_map(|engine| engine.file_name())
        {
            rustix::fs::mknodat(CWD, mask.join(name), FileType::CharacterDevice, Mode::empty(), 0)?;
        }
        let escaped =
            |path: &Path| path.to_string_lossy().replace('\\', "\\\\").replace(':', "\\:").replace(',', "\\,");
        let layers = CString::new(format!("lowerdir={}:{}", escaped(&mask), escaped(folder)))?;
        mount("overlay", folder, "overlay", MountFlags::RDONLY, layers.as_c_str())?;
    }
    if !engines.all.is_empty() {
        // The overlays keep their own hold on the masks, and the sandbox can be removed without this mount in it.
        rustix::mount::unmount(masks, rustix::mount::UnmountFlags::DETACH)?;
    }
    Ok(())
}

#[allow(unsafe_code)]
fn raise_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(rustix::net::AddressFamily::INET, rustix::net::SocketType::DGRAM, None)?;
    let mut name = [0; libc::IFNAMSIZ];
    (name[0], name[1]) = (b'l' as libc::c_char, b'o' as libc::c_char);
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

/// Programs started from now on get none of root's powers but that of reading. For other users nothing changes.
pub fn drop_privileges() {
    // Each call fails only where there is no privilege to drop.
    for capability in CapabilitySet::all().iter().filter(|capability| *capability != CapabilitySet::DAC_READ_SEARCH) {
        let _ = rustix::thread::remove_capability_from_bounding_set(capability);
    }
    let _ = rustix::thread::set_no_new_privs(true);
}

/// Processes whose parent dies become our children, so that none can slip away.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?)
}
