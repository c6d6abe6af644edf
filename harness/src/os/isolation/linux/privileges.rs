//! The privileges of a worker over files and processes.

use std::io;

use rustix::thread::CapabilitySet;

/// Takes all of root's capabilities, except reading any file, from the programs that start from now on.
///
/// Nothing changes for other users.
pub fn drop_privileges() {
    // Each call fails only where there is no privilege to drop.
    for capability in CapabilitySet::all().iter().filter(|capability| *capability != CapabilitySet::DAC_READ_SEARCH) {
        let _ = rustix::thread::remove_capability_from_bounding_set(capability);
    }
    let _ = rustix::thread::set_no_new_privs(true);
}

/// Makes this process the new parent of any descendant whose parent dies, so that every descendant can be found.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?)
}
