//! Child processes that do not outlive this program.
//!
//! The engine starts its Runtime without asking to leave a job, so one job for the whole tree would kill the Runtime
//! too. But the Runtime does not share the engine's console, just as it has a session of its own on Unix. So only the
//! descendants that share the console are put into the job that kills.

use std::io;
use std::os::windows::io::AsHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use windows_sys::Win32::System::JobObjects::{
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK,
};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::system::{self, Job};

/// How often new descendants are looked for. One that is younger than this survives if this program is killed.
const GATHER_INTERVAL: Duration = Duration::from_millis(100);

/// A child and its descendants, which are killed when this value is dropped or this program dies.
pub struct ProcessTree {
    pub child: Child,
    jobs: Arc<Jobs>,
}

struct Jobs {
    child_id: u32,
    /// The job that every descendant joins by itself. It only tells them from other processes.
    descendants: Job,
    /// The job whose processes Windows kills when this program ends. Their children do not join it by themselves.
    bound: Job,
}

impl ProcessTree {
    /// Starts `command` without opening a window.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let descendants = Job::new(0)?;
        let bound = Job::new(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK)?;
        system::keep_standard_handles_private();
        if system::console_processes().is_empty() {
            command.creation_flags(CREATE_NO_WINDOW);
        }
        let child = command.spawn()?;
        descendants.add(child.as_handle());
        bound.add(child.as_handle());

        let jobs = Arc::new(Jobs { child_id: child.id(), descendants, bound });
        let watched = Arc::downgrade(&jobs);
        thread::spawn(move || {
            loop {
                thread::sleep(GATHER_INTERVAL);
                let Some(jobs) = watched.upgrade() else { return };
                jobs.gather();
            }
        });
        Ok(Self { child, jobs })
    }

    /// Kills a child that has closed its output. The Runtime keeps running.
    pub fn release(mut self) -> io::Result<ExitStatus> {
        let _ = self.child.kill();
        self.child.wait()
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.jobs.gather();
        self.jobs.bound.kill();
        let _ = self.child.kill();
    }
}

impl Jobs {
    /// Puts the descendants that share the child's console into the job that kills.
    fn gather(&self) {
        if system::console_processes().is_empty() {
            system::join_console_of(self.child_id);
        }
        for process in system::console_processes().into_iter().filter_map(system::open_process) {
            if self.descendants.holds(process.as_handle()) {
                self.bound.add(process.as_handle());
            }
        }
    }
}

/// Does nothing, because Windows ends a program without asking it. The job then ends the children.
pub fn on_termination(_action: impl FnOnce() + Send + 'static) {}
