//! The isolation functions for macOS, which has no namespaces. Its own sandbox takes the place of Landlock.

use std::ffi::{CString, c_char, c_int};
use std::io;
use std::path::Path;

use crate::os::Boundary;

pub fn enter_namespaces(_: &Boundary) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "this system has no namespaces"))
}

/// Refuses writes outside the scratch folder, and any use of the hidden files, for this process and its descendants.
#[allow(unsafe_code)]
pub fn enter_landlock(boundary: &Boundary) -> io::Result<()> {
    unsafe extern "C" {
        fn sandbox_init(profile: *const c_char, flags: u64, error: *mut *mut c_char) -> c_int;
    }
    let subpath = |path: &Path| format!("(subpath {})", serde_json::Value::from(path.to_string_lossy()));
    let mut profile = format!(
        "(version 1)(allow default)(deny file-write*)(allow file-write* (subpath \"/dev\") {})",
        subpath(&boundary.scratch)
    );
    for path in &boundary.hidden {
        profile.push_str(&format!("(deny file-read-data process-exec {})", subpath(path)));
    }
    let profile = CString::new(profile)?;
    let mut error = std::ptr::null_mut();
    // SAFETY: the profile is a valid C string, and `error` is a valid place for the pointer that the call may write.
    if unsafe { sandbox_init(profile.as_ptr(), 0, &raw mut error) } == 0 {
        return Ok(());
    }
    Err(io::Error::other("the sandbox of macOS refused to start"))
}

pub fn private_writes() -> Option<&'static Path> {
    None
}

pub fn mount_folder(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn is_mounted(_: &Path) -> bool {
    false
}

pub fn drop_privileges() {}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}
