//! The isolation functions for systems that have neither namespaces nor Landlock.

use std::io;
use std::path::Path;

use crate::os::Boundary;

pub fn enter_namespaces(_: &Boundary) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "this system has no namespaces"))
}

pub fn enter_landlock(_: &Boundary) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "only Linux has it"))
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
