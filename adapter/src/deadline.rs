//! Waiting with a deadline, and child processes that do not outlive it.

use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// Room for a prompt with several images.
const MAX_INPUT_BYTES: usize = 128 << 20;
/// How long a writer that has said everything is given to exit by itself.
const EXIT_GRACE: Duration = Duration::from_millis(300);

/// The script of a watchdog. It reads the child's id, waits for the end of its input, and then kills its own process
/// group. It also kills the child's group, in case the child has made one, as `timeout` does.
const WATCHDOG: &str = "read -r child; read -r _; kill -s KILL -- ${child:+-$child} 0";

/// A child and its descendants, which end when this is dropped or this program dies. The npm `rsrs` forwards no signal
/// to the real program, so they share a process group. A descendant in a session of its own, as the Runtime is, stays.
pub struct Tree {
    pub child: Child,
    /// The leader of the group. SIGKILL cannot be caught, but it closes the pipe on which this process waits.
    watchdog: Child,
    reaped: bool,
}

impl Tree {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        // The host's signals do not reach the new group, so from here on they must be caught.
        if is_asked_to_end() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        // The watchdog starts first, so that the child never runs without one.
        let mut watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let child = match command.process_group(Pid::from_child(&watchdog).as_raw_pid()).spawn() {
            Ok(child) => child,
            Err(error) => {
                let _ = end(&mut watchdog);
                return Err(error);
            }
        };
        if let Some(pipe) = &mut watchdog.stdin {
            let _ = pipe.write_all(format!("{}\n", child.id()).as_bytes());
        }
        Ok(Self { child, watchdog, reaped: false })
    }

    /// Ends a child that has closed its output, and spares the rest: the resident runtime that it may have started.
    pub fn release(mut self) -> io::Result<ExitStatus> {
        self.reaped = true;
        let _ = end(&mut self.watchdog);
        end(&mut self.child)
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if !self.reaped {
            for process in [&mut self.child, &mut self.watchdog] {
                let _ = kill_process_group(Pid::from_child(process), Signal::KILL);
                let _ = end(process);
            }
        }
    }
}

/// Kills one process and waits for it.
fn end(process: &mut Child) -> io::Result<ExitStatus> {
    let _ = process.kill();
    process.wait()
}

pub struct Output {
    pub stdout: Vec<u8>,
    /// False if the command had to be ended.
    pub finished: bool,
}

/// Runs `command` until it closes stdout, `complete` accepts what it has printed, or the deadline comes.
pub fn capture(command: &mut Command, deadline: Instant, complete: impl FnMut(&[u8]) -> bool) -> io::Result<Output> {
    let mut tree = Tree::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()))?;
    let pipe = tree.child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut stdout = Vec::new();
    let finished = read_until(pipe.as_fd(), deadline, &mut stdout, complete);
    if finished {
        let _ = tree.release();
    }
    Ok(Output { stdout, finished })
}

/// Appends `source` to `bytes`, and says whether its end was reached. It gives up at the deadline, on a termination
/// signal, and soon after `complete` accepts the bytes.
pub fn read_until(
    source: BorrowedFd<'_>,
    mut deadline: Instant,
    bytes: &mut Vec<u8>,
    mut complete: impl FnMut(&[u8]) -> bool,
) -> bool {
    while bytes.len() < MAX_INPUT_BYTES && readable(source, deadline) {
        bytes.reserve(1 << 16);
        match rustix::io::read(source, spare_capacity(bytes)) {
            Ok(0) => return true,
            Ok(_) => {}
            Err(Errno::INTR | Errno::AGAIN) => continue,
            Err(_) => return false,
        }
        if complete(bytes) {
            deadline = deadline.min(Instant::now() + EXIT_GRACE);
        }
    }
    false
}

/// A socket that is readable for good once the program has been asked to end.
pub fn termination() -> Option<&'static UnixStream> {
    static RECEIVER: OnceLock<Option<UnixStream>> = OnceLock::new();
    let register = || -> io::Result<UnixStream> {
        let (receiver, sender) = UnixStream::pair()?;
        for signal in [SIGTERM, SIGINT, SIGHUP] {
            signal_hook::low_level::pipe::register(signal, sender.try_clone()?)?;
        }
        Ok(receiver)
    };
    RECEIVER.get_or_init(|| register().ok()).as_ref()
}

fn is_asked_to_end() -> bool {
    let Some(signals) = termination() else {
        return false;
    };
    poll(&mut [PollFd::new(signals, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
}

fn readable(source: BorrowedFd<'_>, deadline: Instant) -> bool {
    loop {
        let left = deadline.checked_duration_since(Instant::now());
        let Some(timeout) = left.and_then(|left| Timespec::try_from(left).ok()) else {
            return false;
        };
        let mut watched = vec![PollFd::new(&source, PollFlags::IN)];
        watched.extend(termination().map(|signals| PollFd::new(signals, PollFlags::IN)));
        match poll(&mut watched, Some(&timeout)) {
            Ok(ready) => return ready == 1 && !watched[0].revents().is_empty(),
            Err(Errno::INTR) => {}
            Err(_) => return false,
        }
    }
}
