//! The protocol between the main process and a worker: one [`Job`] goes in, and [`WorkerMessage`]s come back.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::MachineFault;
use crate::host::Assume;
use crate::model::{LoadedPlugin, Mode, Promises, Transcript};
use crate::os::{Boundary, Confinement};
use crate::play::OtherInstalls;
use crate::plugin::Staged;
use crate::text::TomlFile;

/// One piece of work, with the sandbox that it is done in.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub sandbox: PathBuf,
    pub confinement: Confinement,
    pub boundary: Boundary,
    pub work: Work,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    /// No work. The job only tests whether the confinement works.
    None,
    Play(Box<Play>),
    HostTask(HostTask),
    /// Let the script of a described host load a plugin.
    Inspect(Inspect),
}

/// A host, as the main process names it to a worker.
#[derive(Clone, Serialize, Deserialize)]
pub struct HostName {
    pub id: String,
    /// The copy of its folder, if it is described in one.
    pub folder: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Inspect {
    pub host: HostName,
    /// A copy of the plugin.
    pub plugin: PathBuf,
    pub tools: PathBuf,
}

/// The inputs for playing one scenario.
#[derive(Serialize, Deserialize)]
pub struct Play {
    pub host: HostName,
    pub plugin: LoadedPlugin,
    pub staged: Staged,
    pub other_installs: OtherInstalls,
    pub tools: PathBuf,
    pub mode: Mode,
    pub promises: Promises,
    pub scenario: TomlFile,
    pub seed: u64,
    /// What to assume where the behaviour of the host is unknown.
    pub assumption: Assume,
    /// Whether the sandbox is kept after the job.
    pub keep: bool,
}

/// A message from a worker to the main process.
#[derive(Serialize, Deserialize)]
pub enum WorkerMessage {
    /// The worker needs a core now.
    Working,
    /// The worker is mostly waiting now, for example for a stalled engine.
    Waiting,
    /// The scenario has been played.
    Done(Box<Transcript>),
    /// The host task is done.
    Answered(serde_json::Value),
    /// The harness could not do the job, for this reason.
    Failed(String),
    /// The machine is at fault, so no result of this run can be trusted.
    Fault(MachineFault),
}

/// Work with a real host that is not a scenario, but still needs a sandbox.
#[derive(Serialize, Deserialize)]
pub struct HostTask {
    pub host: String,
    pub program: PathBuf,
    pub tools: PathBuf,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Ask the host for its version.
    Version,
    /// Compare the real host with the emulation, on the cases that this JSON describes.
    Verify(serde_json::Value),
}
