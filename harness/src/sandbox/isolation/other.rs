//! Systems without namespaces.

use std::io;
use std::path::Path;

use crate::sandbox::RealEngines;

pub fn enter(_: &Path, _: &RealEngines) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "this system has no namespaces"))
}

pub fn drop_privileges() {}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}
