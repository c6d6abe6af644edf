//! The protocol between the main process and a worker: one [`Job`] goes in, and [`WorkerMessage`]s come back.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::MachineFault;
use crate::host::Assume;
use crate::model::{LoadedPlugin, Mode, Promises, Transcript};
use crate::os::{Boundary, Confinement};
use crate::plugin::Staged;
use crate::text::TomlFile;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub sandbox: PathBuf,
    pub confinement: Confinement,
    pub boundary: Boundary,
    pub work: Work,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    /// Only shows that the confinement works.
    None,
    Play(Box<Play>),
    HostTask(HostTask),
}

#[derive(Serialize, Deserialize)]
pub struct Play {
    pub host: String,
    pub plugin: LoadedPlugin,
    pub staged: Staged,
    pub tools: PathBuf,
    pub mode: Mode,
    pub promises: Promises,
    pub scenario: TomlFile,
    pub seed: u64,
    pub assumption: Assume,
    pub keep: bool,
}

#[derive(Serialize, Deserialize)]
pub enum WorkerMessage {
    /// A step begins that needs a core.
    Working,
    /// A step begins that mostly waits for a stalled engine.
    Waiting,
    Done(Box<Transcript>),
    Answered(serde_json::Value),
    Failed(String),
    /// The machine is at fault, so no result of this run can be trusted.
    Fault(MachineFault),
}

/// Work with a real host that is not a scenario, but needs a sandbox all the same.
#[derive(Serialize, Deserialize)]
pub struct HostTask {
    pub host: String,
    pub program: PathBuf,
    pub tools: PathBuf,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    Version,
    /// The agreement check, on the cases of these names.
    Verify(Vec<String>),
}
