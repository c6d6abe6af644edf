//! Why a command could not do its job, and the exit code of each outcome.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::host::HostFolderError;
use crate::model::Conclusion;
use crate::plugin::{ArchiveError, FolderError};
use crate::run::{RealHostError, RunError, SelectionError};
use crate::scenario::LibraryError;
use crate::text::{FileError, inert};
use crate::worker::MachineFault;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    NotConformant = 1,
    Usage = 2,
    NoVerdict = 3,
    Interrupted = 130,
}

#[derive(Debug, thiserror::Error)]
pub enum CliError {
    #[error(transparent)]
    Folder(#[from] FolderError),
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    HostFolder(#[from] HostFolderError),
    #[error(transparent)]
    Scenarios(#[from] LibraryError),
    #[error(transparent)]
    Selection(#[from] SelectionError),
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    RealHost(#[from] RealHostError),
    #[error("{0}")]
    Usage(String),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot set up the scratch folder: {0}")]
    Scratch(io::Error),
    #[error("cannot package the reference plugin: {0}")]
    Reference(Box<dyn std::error::Error>),
}

impl CliError {
    /// Turns an error into a fault of the machine if that is its cause, such as a full disk under `scratch`.
    pub fn blaming_machine(self, scratch: &Path) -> Self {
        match MachineFault::behind(&self.to_string(), scratch) {
            Some(fault) => Self::Run(fault.into()),
            None => self,
        }
    }

    /// Prints the error on stderr.
    pub fn show(&self) {
        let red = anstyle::AnsiColor::Red.on_default().bold();
        anstream::eprintln!("{red}error{red:#}: {}", inert(&self.to_string()));
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self::Run(RunError::Interrupted) => Exit::Interrupted,
            Self::Run(
                RunError::MissingInterpreter { .. }
                | RunError::Machine(_)
                | RunError::RealHostFailed(_)
                | RunError::HostScript(_)
                | RunError::Unconfined { .. }
                | RunError::MissingPackages(_)
                | RunError::UnfitInterpreter(_)
                | RunError::Generated(_),
            )
            | Self::Scratch(_)
            | Self::Reference(_) => Exit::NoVerdict,
            Self::RealHost(RealHostError::Missing { .. } | RealHostError::Broken(_)) => Exit::NoVerdict,
            Self::Run(RunError::Staging { cause, .. })
                if matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) =>
            {
                Exit::NoVerdict
            }
            _ => Exit::Usage,
        }
    }
}

impl Exit {
    /// Returns the exit code of a command that had all these outcomes.
    pub fn worst_of(exits: &[Self]) -> Option<Self> {
        let worst_first = [Self::Interrupted, Self::Usage, Self::NotConformant, Self::NoVerdict, Self::Success];
        worst_first.into_iter().find(|worst| exits.contains(worst))
    }
}

impl From<Conclusion> for Exit {
    fn from(conclusion: Conclusion) -> Self {
        match conclusion {
            Conclusion::Conformant => Self::Success,
            Conclusion::NotConformant => Self::NotConformant,
            Conclusion::NoVerdict => Self::NoVerdict,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
