//! Work with a real host that is no scenario, but needs a worker's sandbox and namespaces all the same.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Workplace;
use super::worker::{self, Note, Work};
use crate::host::{self, Host};
use crate::play::live::version_of;
use crate::sandbox::Sandbox;
use crate::verify;

const LOOK_EVERY: Duration = Duration::from_millis(20);

#[derive(Serialize, Deserialize)]
pub struct Errand {
    host: String,
    program: PathBuf,
    tools: PathBuf,
    task: Task,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    Version,
    /// The agreement check, on the cases of these names.
    Verify(Vec<String>),
}

impl Errand {
    /// Has a worker do `task`, and waits for its answer. `None` if the wait was interrupted.
    pub fn send<T: DeserializeOwned>(
        task: Task,
        host: &dyn Host,
        program: &Path,
        workplace: &Workplace,
        interrupted: &AtomicBool,
    ) -> Result<Option<T>, String> {
        let (host, tools) = (host.facts().id.to_owned(), workplace.tools.folder.clone());
        let job = workplace.job(Work::Errand(Self { host, program: program.to_owned(), tools, task }));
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
            Ok(Note::Answered(answer)) => serde_json::from_value(answer).map_err(|cause| cause.to_string()),
            Ok(Note::Failed(why)) => Err(why),
            Ok(Note::Fault(fault)) => Err(fault.to_string()),
            _ => Err("the worker ended without a result".to_owned()),
        }
    }

    pub(super) fn perform(&self, top: &Path) -> Result<serde_json::Value, Box<dyn std::error::Error>> {
        let host = host::by_id(&self.host).ok_or("unknown host")?;
        Ok(match &self.task {
            Task::Version => version_of(host, &self.program, &Sandbox::create(top, &self.tools)?)?.into(),
            Task::Verify(names) => {
                let mut cases = host.live().map(verify::cases).unwrap_or_default();
                cases.retain(|case| names.contains(&case.name));
                serde_json::to_value(verify::try_cases(host, &self.program, &cases, (top, &self.tools))?)?
            }
        })
    }
}
