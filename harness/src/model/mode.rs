//! The ways in which a plugin can be played.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What plays the part of the host.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// The harness runs the plugin's hook commands and servers as the host would.
    Emulated,
    /// A driver script imports the plugin as the host would.
    Driver,
    /// The real host runs, with a mock model.
    Real {
        program: PathBuf,
        /// The host lets the harness watch each call into the plugin. Most show only what the model is sent.
        observes_hooks: bool,
    },
}

impl Mode {
    pub fn is_real(&self) -> bool {
        matches!(self, Self::Real { .. })
    }

    /// Whether the transcript holds each run of a hook.
    pub fn observes_hooks(&self) -> bool {
        !matches!(self, Self::Real { observes_hooks: false, .. })
    }

    /// Whether a host's process lives through the steps, as a child of the worker.
    pub fn has_host_process(&self) -> bool {
        *self != Self::Emulated
    }

    /// Whether a play keeps its job slot while it waits. The real command-hook hosts do, because they use much memory.
    pub fn is_heavy(&self) -> bool {
        !self.observes_hooks()
    }
}
