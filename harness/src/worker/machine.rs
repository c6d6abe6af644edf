//! Faults of the machine, such as a full disk. They would look like faults of the plugin, so each one ends the run
//! without a verdict.

use std::fs;
use std::io;
use std::panic::PanicHookInfo;
use std::path::{Path, PathBuf};
use std::sync::RwLock;
use std::thread;

use rustix::fs::Access;
use serde::{Deserialize, Serialize};

use crate::model::{Ending, Transcript};
use crate::os::write_script;

/// The least free space that is not taken for a full disk. With less, a recent write by the plugin may have failed.
const MIN_FREE_BYTES: u64 = 1 << 20;
const MIN_FREE_FILES: u64 = 50;
/// About how many processes and threads one scenario with a Node plugin has at once.
const SPARE_THREADS: usize = 40;
/// The start of a worker's error message when it cannot create namespaces.
pub(super) const NO_NAMESPACES: &str = "no private namespaces";
/// The start of the standard library's panic message when the system refuses a thread.
const NO_THREAD: &str = "failed to spawn thread";
/// The phrases that shells, Python, Node and the fake engine print when the system refuses a process or a thread.
const NO_PROCESS: [&str; 8] = [
    "Cannot fork",
    "fork: retry",
    "fork: Resource temporarily unavailable",
    "can't fork",
    "can't start new thread",
    "uv_thread_create",
    "pthread_create: Resource temporarily unavailable",
    NO_THREAD,
];

/// A problem of the machine that makes every verdict unreliable.
#[derive(Debug, Clone, Serialize, Deserialize, thiserror::Error)]
pub enum MachineFault {
    #[error("the temporary folder {} {problem}; set TMPDIR to another folder and run again", folder.display())]
    TemporaryFolder { folder: PathBuf, problem: String },
    #[error(
        "this machine allows too few processes or threads; raise the limit (`ulimit -u`, or the container's limit on \
         pids) and run again"
    )]
    TooFewProcesses,
    #[error("this machine allows too few namespaces at once; raise the limits in /proc/sys/user and run again")]
    TooFewNamespaces,
    #[error("this machine allows too few open files; raise the limit (`ulimit -n`) and run again")]
    TooFewFiles,
    #[error("this machine has too little free memory; free some and run again")]
    TooLittleMemory,
}

impl MachineFault {
    fn temporary_folder(scratch: &Path, problem: &str) -> Self {
        Self::TemporaryFolder { folder: scratch.parent().unwrap_or(scratch).to_owned(), problem: problem.to_owned() }
    }

    /// Returns the fault that caused an error of the harness, if any. The error is text, because it may come from
    /// another process.
    pub fn behind(error: &str, scratch: &Path) -> Option<Self> {
        // The kernel uses the error "no space left" also when it allows no more namespaces.
        if error.starts_with(NO_NAMESPACES) && error.contains(&format!("(os error {})", libc::ENOSPC)) {
            return Some(Self::TooFewNamespaces);
        }
        let has_code = |codes: &[i32]| codes.iter().any(|code| error.contains(&format!("(os error {code})")));
        if has_code(&[libc::ENOSPC, libc::EDQUOT]) {
            Some(Self::temporary_folder(scratch, "is full"))
        } else if has_code(&[libc::EAGAIN]) {
            Some(Self::TooFewProcesses)
        } else if has_code(&[libc::EMFILE, libc::ENFILE]) {
            Some(Self::TooFewFiles)
        } else if has_code(&[libc::ENOMEM]) {
            Some(Self::TooLittleMemory)
        } else {
            None
        }
    }

    /// Returns the fault that a hook or a server ran into, as far as its start or its error output shows one.
    pub(super) fn found_in(transcript: &Transcript, scratch: &Path) -> Option<Self> {
        let lacks_process = |stderr: &str| NO_PROCESS.iter().any(|phrase| stderr.contains(phrase));
        for record in &transcript.steps {
            for hook in record.hooks() {
                if lacks_process(&hook.output.stderr) {
                    return Some(Self::TooFewProcesses);
                }
                if let Ending::NotStarted(why) = &hook.output.ending
                    && let Some(fault) = Self::behind(why, scratch)
                {
                    return Some(fault);
                }
            }
            if record.observed.server.as_ref().is_some_and(|server| lacks_process(&server.stderr)) {
                return Some(Self::TooFewProcesses);
            }
        }
        None
    }
}

/// Sets `report` to be called in place of the usual panic message when the system refuses a thread.
pub fn on_refused_thread(report: impl Fn() + Send + Sync + 'static) {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic: &PanicHookInfo| {
        if panic.payload_as_str().is_some_and(|message| message.starts_with(NO_THREAD)) {
            report();
        } else {
            usual_hook(panic);
        }
    }));
}

/// Checks that sandboxes can work in the run's scratch folder.
pub fn check_scratch(scratch: &Path) -> Result<(), MachineFault> {
    match scratch.to_str() {
        None => return Err(MachineFault::temporary_folder(scratch, "has a name that is not UTF-8")),
        Some(name) if name.contains(':') => {
            return Err(MachineFault::temporary_folder(scratch, "has a `:` in its path, so it cannot be on PATH"));
        }
        Some(_) => {}
    }
    check_free_space(scratch)?;
    let script = scratch.join("runnable");
    if write_script(&script, "").is_ok() && rustix::fs::access(&script, Access::EXEC_OK).is_err() {
        return Err(MachineFault::temporary_folder(scratch, "does not let programs run (it is mounted `noexec`)"));
    }
    Ok(())
}

/// Checks that the disk of the scratch folder is not full.
pub(super) fn check_free_space(scratch: &Path) -> Result<(), MachineFault> {
    let Ok(disk) = rustix::fs::statvfs(scratch) else { return Ok(()) };
    // A file system that has no such limit reports a total of zero.
    let lacks_bytes = disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < MIN_FREE_BYTES;
    let lacks_files = disk.f_files > 0 && disk.f_favail < MIN_FREE_FILES;
    if lacks_bytes || lacks_files { Err(MachineFault::temporary_folder(scratch, "is full")) } else { Ok(()) }
}

/// Checks that a file can still be written in a sandbox. Only a write shows that the user's quota is used up.
pub(super) fn check_quota(sandbox: &Path, scratch: &Path) -> Result<(), MachineFault> {
    if let Err(cause) = fs::write(sandbox.join("writable"), [0; 4096])
        && let Some(fault) = MachineFault::behind(&cause.to_string(), scratch)
    {
        return Err(fault);
    }
    Ok(())
}

/// Checks that there is room for the processes of one more scenario. Threads count towards the same limits.
pub fn check_processes() -> Result<(), MachineFault> {
    let barrier = RwLock::new(());
    let started: io::Result<()> = thread::scope(|scope| {
        // The threads wait for this lock, so that all of them exist at once.
        let _held = barrier.write();
        for _ in 0..SPARE_THREADS {
            thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, || drop(barrier.read()))?;
        }
        Ok(())
    });
    started.map_err(|_| MachineFault::TooFewProcesses)
}
