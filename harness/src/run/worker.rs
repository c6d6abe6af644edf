//! The process that plays one scenario. It reads a [`Job`] from stdin and writes [`Note`]s to stdout, a JSON line each.
//!
//! The end of its stdin tells it to give up, so it cleans up even when the main process is killed.

use std::io::{self, BufRead, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::Arc;

use rustix::process::{Resource, Rlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::Workplace;
use super::errand::Errand;
use super::machine::{self, MachineFault, NO_NAMESPACES};
use crate::host::{self, Doubts, Loaded, Reading};
use crate::play::{Production, play};
use crate::plugin::{MAX_FILE_BYTES, Promises, Staged};
use crate::sandbox::processes::{self, Family, Role};
use crate::sandbox::{Boundary, Confinement, Sandbox, isolation, remove_tree};
use crate::toml_file::TomlFile;
use crate::transcript::Transcript;

pub const WORKER_COMMAND: &str = "__worker";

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

impl Play {
    /// The same play with no link in the place of a dependency folder, for a turn that is never played again.
    pub fn without_linked_folders(mut self, workplace: &Workplace) -> Self {
        if workplace.unisolated.is_some() {
            self.staged = self.staged.with_real_folders();
        }
        self
    }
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
    /// The machine is at fault, so no result of this run can be trusted.
    Fault(MachineFault),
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

/// Why workers cannot be confined in this way on this machine, if they cannot.
pub fn try_confinement(confinement: Confinement, boundary: Boundary) -> Result<Option<String>, MachineFault> {
    let job = Job { sandbox: boundary.scratch.join("probe"), confinement, boundary, work: Work::None };
    let output = match spawn(&job).and_then(Child::wait_with_output) {
        Ok(output) => output,
        Err(cause) => {
            let why = format!("cannot start a worker: {cause}");
            return MachineFault::behind(&why, &job.boundary.scratch).map_or(Ok(Some(why)), Err);
        }
    };
    Ok(match serde_json::from_slice(&output.stdout) {
        Ok(Note::Failed(why)) => Some(why),
        _ => (!output.status.success()).then(|| output.status.to_string()),
    })
}

pub fn work() -> ExitCode {
    machine::on_refused_thread(|| give_up(MachineFault::TooFewProcesses));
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
    if matches!(job.work, Work::None) {
        return enter_boundary(&job);
    }
    match processes::split(&job.sandbox)? {
        Role::Player(family) => {
            // The keeper stays outside, so that it removes the sandbox without the folders that are mounted in it.
            enter_boundary(&job)?;
            confine();
            if let Work::Play(play) = &job.work {
                tell(&Note::Done(Box::new(perform(play, &job, family)?)));
            } else if let Work::Errand(errand) = &job.work {
                tell(&Note::Answered(errand.perform(&job.sandbox)?));
            }
        }
        Role::Keeper if matches!(&job.work, Work::Play(play) if play.keep) || !job.sandbox.exists() => {}
        Role::Keeper => remove_tree(&job.sandbox)?,
    }
    Ok(())
}

fn enter_boundary(job: &Job) -> Result<(), Failure> {
    let entered = match job.confinement {
        Confinement::Namespaces => {
            isolation::enter_namespaces(&job.boundary).map_err(|cause| format!("{NO_NAMESPACES}: {cause}"))
        }
        Confinement::Landlock => {
            isolation::enter_landlock(&job.boundary).map_err(|cause| format!("no Landlock: {cause}"))
        }
        Confinement::None => Ok(()),
    };
    Ok(entered?)
}

/// Reports the fault and ends this process. The keeper ends the others.
fn give_up(fault: MachineFault) -> ! {
    tell(&Note::Fault(fault));
    std::process::exit(1)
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

fn perform(task: &Play, job: &Job, family: Family) -> Result<Transcript, Failure> {
    let scratch = &job.boundary.scratch;
    // A full disk may have room again once a sandbox is removed, so it is checked while the play goes on.
    let on_step = |waits| {
        machine::check_room(scratch).unwrap_or_else(|fault| give_up(fault));
        tell(if waits { &Note::Waiting } else { &Note::Working });
    };
    let production = Production {
        host: host::by_id(&task.host).ok_or("unknown host")?,
        plugin: &task.plugin,
        staged: &task.staged,
        promises: &task.promises,
        live: task.live.as_deref(),
        scenario: &task.scenario.parse()?,
        seed: task.seed,
        doubts: Arc::new(Doubts::new(task.reading)),
        keeps_replays: task.keep,
        on_step: &on_step,
        family,
        private_network: job.confinement == Confinement::Namespaces,
    };
    let played = play(&production, Sandbox::create(&job.sandbox, &task.tools)?);
    let room = machine::check_room(scratch).and_then(|()| machine::check_quota(&job.sandbox, scratch));
    room.unwrap_or_else(|fault| give_up(fault));
    let transcript = played?;
    if let Some(fault) = MachineFault::met_in(&transcript, scratch) {
        give_up(fault);
    }
    Ok(transcript)
}

fn tell(note: &Note) {
    // If the main process has gone, the closed stdin ends this one.
    let _ = serde_json::to_string(note).map(|line| writeln!(io::stdout(), "{line}"));
}
