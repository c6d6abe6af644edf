//! Child processes that do not outlive this program, and the signals that ask this program to end.

use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::thread;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// The script of the watchdog. It waits for the end of its input, and then kills the process group `$1`.
const WATCHDOG: &str = "read -r _; kill -s KILL -- -$1";

/// A child and its descendants, which are killed when this value is dropped or this program dies.
///
/// They share a process group, because the npm `rsrs` forwards no signal to the real program. A descendant in a
/// session of its own, such as the Runtime, is not killed.
pub struct ProcessTree {
    pub child: Child,
    /// The process that kills the group if this program gets SIGKILL. That signal cannot be caught, but it closes
    /// the pipe on which the watchdog waits.
    watchdog: Option<Child>,
    released: bool,
}

impl ProcessTree {
    /// Starts `command` in a new process group.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        // The host's signals do not reach the new group. This call also installs the handlers that catch them.
        if is_asked_to_end() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let child = command.process_group(0).spawn()?;
        // The watchdog starts second, so that its start overlaps with the child's run. A SIGKILL between the two
        // starts leaves the child running. If the watchdog cannot start, the call goes on without it, because the
        // child may already have written a memory.
        let watchdog = spawn_watchdog(&child).ok();
        Ok(Self { child, watchdog, released: false })
    }

    /// Kills a child that has closed its output. Its descendants keep running, because one may be the Runtime.
    pub fn release(mut self) -> io::Result<ExitStatus> {
        self.released = true;
        self.stop()
    }

    /// Kills the watchdog and the child. The watchdog goes first, so that it never holds an id that is free for reuse.
    fn stop(&mut self) -> io::Result<ExitStatus> {
        if let Some(watchdog) = &mut self.watchdog {
            let _ = kill_and_wait(watchdog);
        }
        kill_and_wait(&mut self.child)
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if !self.released {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.stop();
        }
    }
}

/// Starts the watchdog for `child`. It has its own process group, so that it survives a kill of the hook's group.
fn spawn_watchdog(child: &Child) -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", WATCHDOG, "sh", &child.id().to_string()])
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
}

fn kill_and_wait(process: &mut Child) -> io::Result<ExitStatus> {
    let _ = process.kill();
    process.wait()
}

/// Calls `action` on another thread when this program is asked to end.
pub fn on_termination(action: impl FnOnce() + Send + 'static) {
    if let Some(mut signals) = termination_socket() {
        thread::spawn(move || {
            if signals.read_exact(&mut [0]).is_ok() {
                action();
            }
        });
    }
}

/// Returns a socket that becomes readable when this program is asked to end. The first call installs the handlers.
pub(super) fn termination_socket() -> Option<&'static UnixStream> {
    static RECEIVER: OnceLock<Option<UnixStream>> = OnceLock::new();
    RECEIVER.get_or_init(|| register_signals().ok()).as_ref()
}

fn register_signals() -> io::Result<UnixStream> {
    let (receiver, sender) = UnixStream::pair()?;
    for signal in [SIGTERM, SIGINT, SIGHUP] {
        signal_hook::low_level::pipe::register(signal, sender.try_clone()?)?;
    }
    Ok(receiver)
}

fn is_asked_to_end() -> bool {
    let Some(signals) = termination_socket() else {
        return false;
    };
    poll(&mut [PollFd::new(signals, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
}
