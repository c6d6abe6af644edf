//! Has a worker do a task with the real host, and waits for its answer.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::RunEnv;
use crate::host::Host;
use crate::worker::{self, HostTask, Task, Work, WorkerMessage};

const LOOK_EVERY: Duration = Duration::from_millis(20);

/// Has a worker do `task`, and waits for its answer. `None` if the wait was interrupted.
pub fn run_host_task<T: DeserializeOwned>(
    task: Task,
    host: &dyn Host,
    program: &Path,
    run_env: &RunEnv,
    interrupted: &AtomicBool,
) -> Result<Option<T>, String> {
    let (host, tools) = (host.info().id.to_owned(), run_env.tools.folder.clone());
    let job = run_env.job(Work::HostTask(HostTask { host, program: program.to_owned(), tools, task }));
    let mut child = worker::spawn(&job).map_err(|cause| format!("cannot start a worker: {cause}"))?;
    let stdin = child.stdin.take();
    let waiting = std::thread::spawn(move || child.wait_with_output());
    while !waiting.is_finished() && !interrupted.load(Ordering::Relaxed) {
        std::thread::sleep(LOOK_EVERY);
    }
    // This tells a worker that is still running to give up.
    drop(stdin);
    let printed = waiting.join().ok().and_then(Result::ok).map(|output| output.stdout).unwrap_or_default();
    match serde_json::from_slice(&printed) {
        _ if interrupted.load(Ordering::Relaxed) => Ok(None),
        Ok(WorkerMessage::Answered(answer)) => serde_json::from_value(answer).map_err(|cause| cause.to_string()),
        Ok(WorkerMessage::Failed(why)) => Err(why),
        Ok(WorkerMessage::Fault(fault)) => Err(fault.to_string()),
        _ => Err("the worker ended without a result".to_owned()),
    }
}
