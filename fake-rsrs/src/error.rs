//! The errors of an engine's folder and setup.

use std::io;
use std::path::{Path, PathBuf};

/// A failure of the fake itself, as opposed to a fault that it simulates.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{} is not the folder of a fake engine", .0.display())]
    NotAnEngine(PathBuf),
    #[error("bad data for {}: {source}", path.display())]
    Json { path: PathBuf, source: serde_json::Error },
    #[error("memory {title:?}: {problem}")]
    Memory { title: String, problem: String },
    #[error("cannot listen on port {port}: {source}")]
    Listen { port: u16, source: io::Error },
    #[error("a fault's `call` counts from 1, so 0 would never fire")]
    CallZero,
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |source| Error::Io { path: path.to_owned(), source }
    }

    pub(crate) fn json(path: &Path) -> impl FnOnce(serde_json::Error) -> Error {
        move |source| Error::Json { path: path.to_owned(), source }
    }
}

/// Turns "no such file" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
