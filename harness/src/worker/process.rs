//! The process that plays one scenario. It reads a [`Job`] from stdin and writes [`WorkerMessage`]s to stdout, a JSON line each.
//!
//! The end of its stdin tells it to give up, so it cleans up even when the main process is killed.

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use rustix::process::{Resource, Rlimit, setrlimit};
use serde_json::Value;

use super::machine::{self, MachineFault, NO_NAMESPACES};
use super::{HostTask, Job, Play, Task, Work, WorkerMessage};
use crate::host::{self, Host, Unknowns};
use crate::model::Transcript;
use crate::os::processes::{self, ProcessTree, Role};
use crate::os::{Confinement, isolation, remove_tree};
use crate::play::real::version_of;
use crate::play::{PlayContext, PlayError, play};
use crate::plugin::MAX_FILE_BYTES;
use crate::sandbox::Sandbox;

/// Runs the cases of the agreement check that have the given names. It lives in a later layer, so `main` passes it in.
pub type Verifier = fn(&'static dyn Host, &Path, &[String], (&Path, &Path)) -> Result<Value, PlayError>;

type Failure = Box<dyn std::error::Error>;

pub fn work(verifier: Verifier) -> ExitCode {
    machine::on_refused_thread(|| give_up(MachineFault::TooFewProcesses));
    if let Err(failure) = take_job(verifier) {
        tell(&WorkerMessage::Failed(failure.to_string()));
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn take_job(verifier: Verifier) -> Result<(), Failure> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line)?;
    if matches!(job.work, Work::None) {
        return enter_boundary(&job);
    }
    match processes::split(&job.sandbox)? {
        Role::Child(process_tree) => {
            // The keeper stays outside, so that it removes the sandbox without the folders that are mounted in it.
            enter_boundary(&job)?;
            confine();
            if let Work::Play(play) = &job.work {
                tell(&WorkerMessage::Done(Box::new(perform(play, &job, process_tree)?)));
            } else if let Work::HostTask(host_task) = &job.work {
                tell(&WorkerMessage::Answered(perform_host_task(host_task, &job.sandbox, verifier)?));
            }
        }
        Role::Supervisor if matches!(&job.work, Work::Play(play) if play.keep) || !job.sandbox.exists() => {}
        Role::Supervisor => remove_tree(&job.sandbox)?,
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
    tell(&WorkerMessage::Fault(fault));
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

fn perform(task: &Play, job: &Job, process_tree: ProcessTree) -> Result<Transcript, Failure> {
    let scratch = &job.boundary.scratch;
    // A full disk may have room again once a sandbox is removed, so it is checked while the play goes on.
    let on_step = |waits| {
        machine::check_room(scratch).unwrap_or_else(|fault| give_up(fault));
        tell(if waits { &WorkerMessage::Waiting } else { &WorkerMessage::Working });
    };
    let context = PlayContext {
        host: host::by_id(&task.host).ok_or("unknown host")?,
        plugin: &task.plugin,
        staged: &task.staged,
        promises: &task.promises,
        mode: &task.mode,
        scenario: &task.scenario.parse()?,
        seed: task.seed,
        unknowns: Arc::new(Unknowns::new(task.assumption)),
        keeps_replays: task.keep,
        on_step: &on_step,
        process_tree,
        private_network: job.confinement == Confinement::Namespaces,
    };
    let played = play(&context, Sandbox::create(&job.sandbox, &task.tools)?);
    let room = machine::check_room(scratch).and_then(|()| machine::check_quota(&job.sandbox, scratch));
    room.unwrap_or_else(|fault| give_up(fault));
    let transcript = played?;
    if let Some(fault) = MachineFault::met_in(&transcript, scratch) {
        give_up(fault);
    }
    Ok(transcript)
}

fn perform_host_task(host_task: &HostTask, sandbox: &Path, verifier: Verifier) -> Result<Value, Failure> {
    let host = host::by_id(&host_task.host).ok_or("unknown host")?;
    Ok(match &host_task.task {
        Task::Version => version_of(host, &host_task.program, &Sandbox::create(sandbox, &host_task.tools)?)?.into(),
        Task::Verify(names) => verifier(host, &host_task.program, names, (sandbox, &host_task.tools))?,
    })
}

fn tell(note: &WorkerMessage) {
    // If the main process has gone, the closed stdin ends this one.
    let _ = serde_json::to_string(note).map(|line| writeln!(io::stdout(), "{line}"));
}
