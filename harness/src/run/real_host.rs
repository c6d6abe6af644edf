//! The real host's program on this machine.

use std::path::Path;

use semver::Version;

use super::{RunEnv, run_host_task};
use crate::host::{self, Host};
use crate::model::RealHost;
use crate::play::real::{Program, program_of};
use crate::worker::Task;

#[derive(Debug, thiserror::Error)]
pub enum RealHostError {
    #[error("{name} cannot be run live; these hosts can: {}", live_host_ids().join(", "))]
    Unsupported { name: &'static str },
    #[error("{looked_for}; install it with `{install_command}`, or name its program with --host-program")]
    Missing { looked_for: String, install_command: &'static str },
    #[error("{0}")]
    Broken(String),
}

fn live_host_ids() -> Vec<&'static str> {
    host::ALL.iter().filter(|host| program_of(**host).is_some()).map(|host| host.info().id).collect()
}

/// Finds the host's program and asks for its version. It is the `named` file, or else the program on PATH.
pub fn find_real_host(host: &dyn Host, named: Option<&Path>, run_env: &RunEnv) -> Result<RealHost, RealHostError> {
    let wanted = program_of(host).ok_or(RealHostError::Unsupported { name: host.info().name })?;
    find_program(host, wanted, named, run_env)
}

/// Does the same as [`find_real_host`] for the `wanted` program.
pub fn find_program(
    host: &dyn Host,
    wanted: Program,
    named: Option<&Path>,
    run_env: &RunEnv,
) -> Result<RealHost, RealHostError> {
    let info = host.info();
    let found = match named {
        Some(file) => std::path::absolute(file).ok().and_then(|file| which::which(file).ok()),
        None => which::which(wanted.name).ok().and_then(|file| std::path::absolute(file).ok()),
    };
    let program = found.ok_or_else(|| RealHostError::Missing {
        looked_for: match named {
            Some(file) => format!("{} is not the program of {}", file.display(), info.name),
            None => format!("{} (`{}`) is not on PATH", info.name, wanted.name),
        },
        install_command: wanted.install_command,
    })?;
    let answer = run_host_task::<String>(Task::Version, host, &program, run_env, &false.into());
    let version = answer.map_err(RealHostError::Broken)?.unwrap_or_default();
    let newer = Version::parse(&version).ok() > Version::parse(info.version).ok();
    Ok(RealHost { program, version, newer })
}
