//! The notices that tell the model about a problem with the engine. Each is given once in a session.

use serde::{Deserialize, Serialize};

use crate::engine::{Health, INSTALL_COMMAND};

const FEW_RECORDS: u64 = 10;
pub(super) const NO_RUNTIME: &str = "the engine has not downloaded its Runtime yet. Ask the user to run `rsrs` once in a terminal, and to wait until the download has ended.";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Notice {
    EngineMissing,
    RuntimeNotDownloaded,
    ProbeFailed,
    Unregistered,
    Locked,
    SwitchedOff,
    SignedOut,
    ReadOnly,
    Empty,
    NearlyEmpty,
    NoModel,
}

impl Notice {
    /// Returns the notices that apply to an engine in this state.
    pub(super) fn about(health: &Health, has_model: bool) -> Vec<Self> {
        match *health {
            Health::Unknown => vec![Self::ProbeFailed],
            Health::Unregistered => vec![Self::Unregistered],
            Health::Locked => vec![Self::Locked],
            Health::SwitchedOff => vec![Self::SwitchedOff],
            Health::Usable { signed_in, read_only, records } => {
                let mut notices = Vec::new();
                if !signed_in {
                    notices.push(Self::SignedOut);
                }
                if read_only {
                    notices.push(Self::ReadOnly);
                }
                match records {
                    Some(0) => notices.push(Self::Empty),
                    Some(1..FEW_RECORDS) => notices.push(Self::NearlyEmpty),
                    _ => {}
                }
                if !has_model {
                    notices.push(Self::NoModel);
                }
                notices
            }
        }
    }

    pub(super) fn text(self) -> String {
        let text = match self {
            Self::EngineMissing => &format!(
                "its engine is not installed, so nothing is recalled or saved. The user can install it with `{INSTALL_COMMAND}`; do not run that unasked."
            ),
            Self::RuntimeNotDownloaded => &format!("nothing is recalled or saved, because {NO_RUNTIME}"),
            Self::ProbeFailed => {
                "the engine did not report its state, so memory may be unavailable. `rsrs status` shows why."
            }
            Self::Unregistered => {
                "this machine has no account yet, so nothing is recalled or saved until the user runs `rsrs register` or `rsrs login`."
            }
            Self::Locked => {
                "the library is locked. The user must unlock it, with `rsrs login` or in the desktop client, before memory works."
            }
            Self::SwitchedOff => "memory is switched off in the engine, which neither recalls nor saves.",
            Self::SignedOut => {
                "the user is signed out. Memories stay on this machine and do not sync until `rsrs login`."
            }
            Self::ReadOnly => "the library is read-only. Recall works. Do not try to save.",
            Self::Empty => "the library is empty, so there is nothing to recall yet.",
            Self::NearlyEmpty => "the library holds only a few memories, so expect little from recall.",
            Self::NoModel => "no embedding model is installed, so recall matches words and not meaning.",
        };
        format!("Respire notice: {text}")
    }
}
