//! Work with a real host that is no scenario, but needs a worker's sandbox and namespaces all the same.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Workplace;
use super::worker::{self, Job, Note};
use crate::host::{self, Host};
use crate::play::live::version_of;
use crate::sandbox::Sandbox;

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
}

impl Errand {
    /// Has a worker do `task`, and waits for its answer.
    pub fn send<T: DeserializeOwned>(
        task: Task,
        host: &dyn Host,
        program: &Path,
        workplace: &Workplace,
    ) -> Result<T, String> {
        let (host, tools) = (host.facts().id.to_owned(), workplace.tools.folder.clone());
        let job = Job {
            sandbox: workplace.fresh_path("sandbox"),
            isolation: workplace.unisolated.is_none().then(|| workplace.real_engines.clone()),
            play: None,
            errand: Some(Self { host, program: program.to_owned(), tools, task }),
        };
        let mut child = worker::spawn(&job).map_err(|cause| format!("cannot start a worker: {cause}"))?;
        let line = child.stdout.take().and_then(|stdout| BufReader::new(stdout).lines().next()?.ok());
        let _ = child.wait();
        match serde_json::from_str(&line.unwrap_or_default()) {
            Ok(Note::Answered(answer)) => serde_json::from_value(answer).map_err(|cause| cause.to_string()),
            Ok(Note::Failed(why)) => Err(why),
            _ => Err("the worker ended without a result".to_owned()),
        }
    }

    pub(super) fn perform(&self, sandbox: &Path) -> Result<serde_json::Value, Box<dyn std::error::Error>> {
        let (host, sandbox) = (host::by_id(&self.host).ok_or("unknown host")?, Sandbox::create(sandbox, &self.tools)?);
        Ok(match &self.task {
            Task::Version => version_of(host, &self.program, &sandbox)?.into(),
        })
    }
}
