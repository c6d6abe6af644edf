//! The inside of a worker process. It reads a [`Job`] from stdin and writes [`WorkerMessage`]s to stdout, one JSON line
//! each.
//!
//! The end of stdin tells the worker to stop, so it cleans up even when the main process is killed.

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use rustix::process::{Resource, Rlimit, setrlimit};
use serde_json::Value;

use super::machine::{self, MachineFault, NO_NAMESPACES};
use super::{HostName, HostTask, Inspect, Job, Play, Task, Work, WorkerMessage};
use crate::host::{self, DescribedHost, Host, Unknowns};
use crate::model::Transcript;
use crate::os::processes::{self, ProcessTree, Role};
use crate::os::{Confinement, isolation, remove_tree};
use crate::play::real::version_of;
use crate::play::{Activity, PlayContext, PlayError, inspect, play};
use crate::plugin::MAX_FILE_BYTES;
use crate::sandbox::Sandbox;

/// The function that compares a real host with its emulation on some cases. The two paths are the sandbox and the
/// tools folder. The function belongs to a later layer, so `main` passes it in.
pub type Verifier = fn(&'static dyn Host, &Path, &Value, (&Path, &Path)) -> Result<Value, PlayError>;

type Failure = Box<dyn std::error::Error>;

/// Runs this process as a worker.
pub fn work(verifier: Verifier) -> ExitCode {
    machine::on_refused_thread(|| exit_with_fault(MachineFault::TooFewProcesses));
    if let Err(failure) = run_job(verifier) {
        send(&WorkerMessage::Failed(failure.to_string()));
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run_job(verifier: Verifier) -> Result<(), Failure> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line)?;
    if matches!(job.work, Work::None) {
        return enter_boundary(&job);
    }
    match processes::split(&job.sandbox)? {
        Role::Child(process_tree) => {
            // The supervisor stays outside, so that it removes the sandbox without the folders that are mounted in it.
            enter_boundary(&job)?;
            limit_resources();
            exit_when_stdin_closes();
            if let Work::Play(play) = &job.work {
                send(&WorkerMessage::Done(Box::new(play_scenario(play, &job, process_tree)?)));
            } else if let Work::HostTask(host_task) = &job.work {
                send(&WorkerMessage::Answered(do_host_task(host_task, &job.sandbox, verifier)?));
            } else if let Work::Inspect(task) = &job.work {
                send(&WorkerMessage::Answered(inspect_plugin(task, &job.sandbox)?));
            }
        }
        Role::Supervisor => {
            let keeps_sandbox = matches!(&job.work, Work::Play(play) if play.keep);
            if !keeps_sandbox && job.sandbox.exists() {
                remove_tree(&job.sandbox)?;
            }
        }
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

/// Reports the fault and ends this process. The supervisor ends the other processes.
fn exit_with_fault(fault: MachineFault) -> ! {
    send(&WorkerMessage::Fault(fault));
    std::process::exit(1)
}

/// Drops root's privileges, limits the size of files, and switches off core dumps.
fn limit_resources() {
    isolation::drop_privileges();
    // The size limit stops a single file from filling the disk between two checks of the sandbox's size.
    for (resource, limit) in [(Resource::Fsize, MAX_FILE_BYTES), (Resource::Core, 0)] {
        // The call fails if the limit is already lower, and then that limit stays.
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
}

fn exit_when_stdin_closes() {
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(1);
    });
}

fn play_scenario(task: &Play, job: &Job, process_tree: ProcessTree) -> Result<Transcript, Failure> {
    let scratch = &job.boundary.scratch;
    // A full disk may have space again after a sandbox is removed, so the disk is checked during the scenario too.
    let on_activity = |activity| {
        if let Err(fault) = machine::check_free_space(scratch) {
            exit_with_fault(fault);
        }
        send(&match activity {
            Activity::Working => WorkerMessage::Working,
            Activity::Waiting => WorkerMessage::Waiting,
        });
    };
    let context = PlayContext {
        host: host_named(&task.host, &task.tools)?,
        plugin: &task.plugin,
        staged: &task.staged,
        other_installs: &task.other_installs,
        promises: &task.promises,
        mode: &task.mode,
        scenario: &task.scenario.parse()?,
        seed: task.seed,
        unknowns: Arc::new(Unknowns::new(task.assumption)),
        keeps_replays: task.keep,
        on_activity: &on_activity,
        process_tree,
        private_network: job.confinement == Confinement::Namespaces,
    };
    let played = play(&context, Sandbox::create(&job.sandbox, &task.tools)?);
    if let Err(fault) = machine::check_free_space(scratch).and_then(|()| machine::check_quota(&job.sandbox, scratch)) {
        exit_with_fault(fault);
    }
    let transcript = played?;
    if let Some(fault) = MachineFault::found_in(&transcript, scratch) {
        exit_with_fault(fault);
    }
    Ok(transcript)
}

fn host_named(name: &HostName, tools: &Path) -> Result<&'static dyn Host, Failure> {
    match &name.folder {
        Some(folder) => Ok(DescribedHost::read_staged(&name.id, folder, tools)?),
        None => Ok(host::by_id(&name.id).ok_or("unknown host")?),
    }
}

fn inspect_plugin(task: &Inspect, sandbox: &Path) -> Result<Value, Failure> {
    let host = host_named(&task.host, &task.tools)?.described().ok_or("this host has no script")?;
    Ok(serde_json::to_value(inspect(host, &task.plugin, &Sandbox::create(sandbox, &task.tools)?)?)?)
}

fn do_host_task(host_task: &HostTask, sandbox: &Path, verifier: Verifier) -> Result<Value, Failure> {
    let host = host::by_id(&host_task.host).ok_or("unknown host")?;
    Ok(match &host_task.task {
        Task::Version => version_of(host, &host_task.program, &Sandbox::create(sandbox, &host_task.tools)?)?.into(),
        Task::Verify(cases) => verifier(host, &host_task.program, cases, (sandbox, &host_task.tools))?,
    })
}

fn send(message: &WorkerMessage) {
    if let Ok(line) = serde_json::to_string(message) {
        // The write fails if the main process has ended. Then stdin is closed too, which ends this process.
        let _ = writeln!(io::stdout(), "{line}");
    }
}
