//! The real host's program on this machine.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use semver::Version;
use serde::Serialize;

use super::Workplace;
use super::errand::{Errand, Task};
use crate::host::{self, Host};

/// The program that played the scenarios.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct RealHost {
    pub program: PathBuf,
    pub version: String,
    /// It is newer than the version that the harness was verified with.
    pub newer: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum RealHostError {
    #[error("{name} cannot be run live; these hosts can: {}", ids().join(", "))]
    Unsupported { name: &'static str },
    #[error("{looked_for}; install it with `{install_command}`, or name its program with --host-program")]
    Missing { looked_for: String, install_command: &'static str },
    #[error("{0}")]
    Broken(String),
}

fn ids() -> Vec<&'static str> {
    host::ALL.iter().filter(|host| host.real_program().is_some()).map(|host| host.facts().id).collect()
}

impl RealHost {
    /// The program that was `named`, or else the one on PATH.
    pub fn find(host: &dyn Host, named: Option<&Path>, workplace: &Workplace) -> Result<Self, RealHostError> {
        let facts = host.facts();
        let wanted = host.real_program().ok_or(RealHostError::Unsupported { name: facts.name })?;
        let found = match named {
            Some(file) => std::path::absolute(file).ok().and_then(|file| which::which(file).ok()),
            None => which::which(wanted.name).ok().and_then(|file| std::path::absolute(file).ok()),
        };
        let program = found.ok_or_else(|| RealHostError::Missing {
            looked_for: match named {
                Some(file) => format!("{} is not the program of {}", file.display(), facts.name),
                None => format!("{} (`{}`) is not on PATH", facts.name, wanted.name),
            },
            install_command: wanted.install_command,
        })?;
        let answer = Errand::send::<String>(Task::Version, host, &program, workplace, &false.into());
        let version = answer.map_err(RealHostError::Broken)?.unwrap_or_default();
        let newer = Version::parse(&version).ok() > Version::parse(facts.version).ok();
        Ok(Self { program, version, newer })
    }

    pub fn describe(&self, verified: &str) -> String {
        let caveat = if self.newer { format!(", newer than the verified {verified}") } else { String::new() };
        format!("the real host, version {}{caveat}", self.version)
    }
}
