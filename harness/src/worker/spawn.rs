//! The start of a worker, as the main process sees it.

use std::io::{self, Write};
use std::process::Command;

use super::{Job, MachineFault, Work, WorkerMessage};
use crate::os::child::{Spawned, Wiring};
use crate::os::{Boundary, Confinement};

/// The hidden argument with which this program runs as a worker.
pub const WORKER_COMMAND: &str = "__worker";

/// Starts a worker and sends it `job`. The worker has its own process group, so Ctrl-C reaches only the main process.
pub(super) fn spawn(job: &Job) -> io::Result<Spawned> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(WORKER_COMMAND).env_clear().current_dir("/");
    let mut worker = Spawned::start(&mut command, Wiring::InheritedStderr)?;
    let line = serde_json::to_string(job)? + "\n";
    if let Some(stdin) = &mut worker.input {
        stdin.write_all(line.as_bytes())?;
    }
    Ok(worker)
}

/// Tries `confinement` in a worker. Returns the reason why it does not work on this machine, or `None` if it works.
///
/// The pool is not used here. Where namespaces are switched off, the pool would end the run before Landlock is tried.
pub fn try_confinement(confinement: Confinement, boundary: Boundary) -> Result<Option<String>, MachineFault> {
    let job = Job { sandbox: boundary.scratch.join("probe"), confinement, boundary, work: Work::None };
    let mut failure = None;
    let on_line = |line: &[u8]| {
        if let Ok(WorkerMessage::Failed(why)) = serde_json::from_slice(line) {
            failure = Some(why);
        }
    };
    match spawn(&job).and_then(|worker| worker.read_until_exit(on_line)) {
        Ok(status) if failure.is_none() && !status.success() => Ok(Some(status.to_string())),
        Ok(_) => Ok(failure),
        Err(cause) => {
            let why = format!("cannot start a worker: {cause}");
            match MachineFault::behind(&why, &job.boundary.scratch) {
                Some(fault) => Err(fault),
                None => Ok(Some(why)),
            }
        }
    }
}
