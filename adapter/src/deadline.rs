//! Reading with a deadline, and running a command with a deadline.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use crate::process::{ProcessTree, termination_socket};

/// The most bytes that are read. This is enough for a prompt with several images.
const MAX_INPUT_BYTES: usize = 128 << 20;
/// How long a process has to exit by itself after its output is complete.
const EXIT_GRACE: Duration = Duration::from_millis(300);

/// What a command printed before it ended or was killed.
pub struct Output {
    pub stdout: Vec<u8>,
    /// False if the command had to be killed.
    pub finished: bool,
}

/// Runs `command` until it closes stdout, `complete` accepts its output, or the deadline passes.
pub fn capture(command: &mut Command, deadline: Instant, complete: impl FnMut(&[u8]) -> bool) -> io::Result<Output> {
    let mut tree = ProcessTree::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()))?;
    let pipe = tree.child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut stdout = Vec::new();
    let finished = read_until(pipe.as_fd(), deadline, &mut stdout, complete);
    if finished {
        let _ = tree.release();
    }
    Ok(Output { stdout, finished })
}

/// Appends the data from `source` to `bytes`, and returns whether the end of the data was reached.
///
/// Reading stops at the deadline, on a termination signal, and soon after `complete` accepts the bytes.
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

/// Waits until `source` can be read. Returns false at the deadline and on a termination signal.
fn readable(source: BorrowedFd<'_>, deadline: Instant) -> bool {
    loop {
        let left = deadline.checked_duration_since(Instant::now());
        let Some(timeout) = left.and_then(|left| Timespec::try_from(left).ok()) else {
            return false;
        };
        let mut watched = vec![PollFd::new(&source, PollFlags::IN)];
        if let Some(signals) = termination_socket() {
            watched.push(PollFd::new(signals, PollFlags::IN));
        }
        match poll(&mut watched, Some(&timeout)) {
            Ok(ready) => return ready == 1 && !watched[0].revents().is_empty(),
            Err(Errno::INTR) => {}
            Err(_) => return false,
        }
    }
}
