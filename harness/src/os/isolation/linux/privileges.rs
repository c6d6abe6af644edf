//! The powers of a worker over files and processes.

use std::io;

use rustix::thread::CapabilitySet;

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
