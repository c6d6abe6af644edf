//! The process that plays one scenario. It reads a [`Job`] from stdin and writes [`Note`]s to stdout, a JSON line each.
//!
//! The end of its stdin tells it to give up, so it cleans up even when the main process is killed.

use std::io::{self, BufRead, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::Arc;

use rustix::process::{Resource, Rlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::errand::Errand;
use crate::host::{self, Doubts, Loaded, Reading};
use crate::play::{Production, play};
use crate::plugin::{MAX_FILE_BYTES, Promises, Staged};
use crate::sandbox::processes::{self, Family, Role};
use crate::sandbox::{RealEngines, Sandbox, isolation, remove_tree};
use crate::toml_file::TomlFile;
use crate::transcript::Transcript;

pub const WORKER_COMMAND: &str = "__worker";

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub sandbox: PathBuf,
    /// The engines to hide, where namespaces are available.
    pub isolation: Option<RealEngines>,
    pub work: Work,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    /// Only shows that isolation works.
    None,
    Play(Box<Play>),
    Errand(Errand),
}

#[derive(Serialize, Deserialize)]
pub struct Play {
    pub host: String,
    pub plugin: Loaded,
    pub staged: Staged,
    pub tools: PathBuf,
    /// The real host's program, if the play is live.
    pub live: Option<PathBuf>,
    pub promises: Promises,
    pub scenario: TomlFile,
    pub seed: u64,
    pub reading: Reading,
    pub keep: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Note {
    /// A step begins that needs a core.
    Working,
    /// A step begins that mostly waits for a stalled engine.
    Waiting,
    Done(Box<Transcript>),
    Answered(serde_json::Value),
    Failed(String),
}

type Failure = Box<dyn std::error::Error>;

/// Starts a worker. It has a process group of its own, so that Ctrl-C reaches only the main process.
pub fn spawn(job: &Job) -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut child = command
        .arg(WORKER_COMMAND)
        .env_clear()
        .current_dir("/")
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let line = serde_json::to_string(job)? + "\n";
    child.stdin.as_mut().map_or(Ok(()), |stdin| stdin.write_all(line.as_bytes()))?;
    Ok(child)
}

/// Why workers cannot be isolated on this machine, if they cannot.
pub fn try_isolation(scratch: &Path, engines: &RealEngines) -> io::Result<Option<String>> {
    let output = spawn(&Job { sandbox: scratch.to_owned(), isolation: Some(engines.clone()), work: Work::None })?
        .wait_with_output()?;
    Ok(match serde_json::from_slice(&output.stdout) {
        Ok(Note::Failed(why)) => Some(why),
        _ => (!output.status.success()).then(|| output.status.to_string()),
    })
}

pub fn work() -> ExitCode {
    if let Err(failure) = take_job() {
        tell(&Note::Failed(failure.to_string()));
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn take_job() -> Result<(), Failure> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line)?;
    if let Some(engines) = &job.isolation {
        isolation::enter(&job.sandbox, engines).map_err(|cause| format!("no private namespaces: {cause}"))?;
    }
    if matches!(job.work, Work::None) {
        return Ok(());
    }
    match processes::split(&job.sandbox)? {
        Role::Player(family) => {
            confine();
            if let Work::Play(play) = &job.work {
                tell(&Note::Done(Box::new(perform(play, &job.sandbox, family, job.isolation.is_some())?)));
            } else if let Work::Errand(errand) = &job.work {
                tell(&Note::Answered(errand.perform(&job.sandbox)?));
            }
        }
        Role::Keeper if matches!(&job.work, Work::Play(play) if play.keep) || !job.sandbox.exists() => {}
        Role::Keeper => remove_tree(&job.sandbox)?,
    }
    Ok(())
}

fn confine() {
    isolation::drop_privileges();
    // The first stops one runaway file between two looks at the sandbox's size.
    for (resource, limit) in [(Resource::Fsize, MAX_FILE_BYTES), (Resource::Core, 0)] {
        // A limit that is lower already stays.
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(1);
    });
}

fn perform(job: &Play, sandbox: &Path, family: Family, private_network: bool) -> Result<Transcript, Failure> {
    let production = Production {
        host: host::by_id(&job.host).ok_or("unknown host")?,
        plugin: &job.plugin,
        staged: &job.staged,
        promises: &job.promises,
        live: job.live.as_deref(),
        scenario: &job.scenario.parse()?,
        seed: job.seed,
        doubts: Arc::new(Doubts::new(job.reading)),
        keeps_replays: job.keep,
        on_step: &|waits| tell(if waits { &Note::Waiting } else { &Note::Working }),
        family,
        private_network,
    };
    Ok(play(&production, Sandbox::create(sandbox, &job.tools)?)?)
}

fn tell(note: &Note) {
    // If the main process has gone, the closed stdin ends this one.
    let _ = serde_json::to_string(note).map(|line| writeln!(io::stdout(), "{line}"));
}
