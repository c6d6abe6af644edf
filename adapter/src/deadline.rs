//! Reading with a deadline, and running a command with a deadline.

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::os::{Pipe, ProcessTree};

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
    let finished = read_until(&Pipe::new(pipe), deadline, &mut stdout, complete);
    if finished {
        let _ = tree.release();
    }
    Ok(Output { stdout, finished })
}

/// Appends the data from `source` to `bytes`, and returns whether the end of the data was reached.
///
/// Reading stops at the deadline, on a termination signal, and soon after `complete` accepts the bytes.
pub fn read_until(
    source: &Pipe,
    mut deadline: Instant,
    bytes: &mut Vec<u8>,
    mut complete: impl FnMut(&[u8]) -> bool,
) -> bool {
    while bytes.len() < MAX_INPUT_BYTES
        && let Some(length) = source.read(bytes, deadline)
    {
        if length == 0 {
            return true;
        }
        if complete(bytes) {
            deadline = deadline.min(Instant::now() + EXIT_GRACE);
        }
    }
    false
}
