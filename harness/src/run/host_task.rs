//! Tasks that need the real host but are not scenarios, such as asking for its version. A worker does each one.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use serde::de::DeserializeOwned;

use super::RunEnv;
use crate::host::Host;
use crate::worker::{HostTask, Pool, Task, Work};

/// Runs `task` in a worker, and returns the answer. Returns `None` if the run was interrupted.
pub fn run_host_task<T: DeserializeOwned>(
    task: Task,
    host: &dyn Host,
    program: &Path,
    run_env: &RunEnv,
    interrupted: &AtomicBool,
) -> Result<Option<T>, String> {
    let host_task = HostTask {
        host: host.info().id.to_owned(),
        program: program.to_owned(),
        tools: run_env.tools.folder.clone(),
        task,
    };
    let job = run_env.job(Work::HostTask(host_task));
    let Some(answer) = Pool::new(1, interrupted).answer(job)? else { return Ok(None) };
    serde_json::from_value(answer).map_err(|cause| cause.to_string())
}
