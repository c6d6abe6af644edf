//! The errors of the `package` command.

use std::io;
use std::path::PathBuf;

use crate::dialect::HOSTS;

/// The reason why a package could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PackageError {
    #[error("unknown host `{0}`; the adapter serves {hosts}", hosts = host_names())]
    UnknownHost(String),
    #[error(
        "unknown target `{0}`; expected an x86_64 or aarch64 Rust target for Linux, macOS or Windows, such as aarch64-apple-darwin"
    )]
    UnknownTarget(String),
    #[error("targets `{0}` and `{1}` are for the same platform")]
    SamePlatform(String, String),
    #[error("no program was given for the package to run")]
    NoProgram,
    #[error("{path} would be {bytes} bytes, and {host} refuses a file over {limit}; package a release build")]
    TooLarge { path: String, bytes: usize, host: &'static str, limit: usize },
    #[error("{0} is not empty and is not an earlier package; choose another folder")]
    Occupied(PathBuf),
    #[error("cannot update {path}, so nothing was written; fix or remove it: {cause}")]
    Settings { path: PathBuf, cause: String },
    #[error("cannot read {path}: {source}")]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {path}: {source}")]
    Write { path: PathBuf, source: io::Error },
}

fn host_names() -> String {
    HOSTS.iter().map(|host| host.name).collect::<Vec<_>>().join(", ")
}
