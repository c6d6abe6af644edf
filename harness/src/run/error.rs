//! The reasons why a run cannot start or finish.

use std::io;
use std::path::PathBuf;

use crate::host::LoadError;
use crate::worker::MachineFault;

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Choice(#[from] LoadError),
    #[error("cannot copy the plugin {}: {cause}", folder.display())]
    Staging { folder: PathBuf, cause: io::Error },
    #[error(transparent)]
    Machine(#[from] MachineFault),
    #[error(
        "nothing was played: the plugin could reach the real engine at {}, and this machine cannot prevent that ({why}). \
         Move that file aside, or run in a Linux container without it. To take the risk, give --allow-unconfined",
        engine.display()
    )]
    Unconfined { engine: PathBuf, why: String },
    #[error("the plugin needs `{program}`, which {fault}")]
    MissingInterpreter { program: String, fault: String },
    #[error("{0}; install it and run again")]
    UnfitInterpreter(String),
    #[error("a generated scenario, or one with its `draw` texts put in, is not valid: {0}")]
    Generated(#[from] crate::text::FileError),
    #[error("the plugin needs Python packages that are not installed: {}; install them, or name another interpreter with --python", .0.join(", "))]
    MissingPackages(Vec<String>),
    #[error("the real host could not play one turn with the plugin's hooks: {0}")]
    RealHostFailed(String),
    #[error("{0}")]
    HostScript(String),
    #[error("interrupted")]
    Interrupted,
}
