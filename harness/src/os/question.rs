//! A short run of one of the machine's programs for the sake of its output, such as `python3 --version`.

use std::io;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use super::child::{Child, ChildOptions, Stream, Wiring};
use crate::text::clip;

/// How long [`Question::answer`] waits.
const ANSWER_LIMIT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: usize = 32 << 20;

/// A program that has been started, and whose output has not been read yet.
pub struct Question {
    child: Child,
    began: Instant,
}

impl Question {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let child = Child::start(command, ChildOptions::chunks(Wiring::NoInput, MAX_ANSWER_BYTES))?;
        Ok(Self { child, began: Instant::now() })
    }

    /// Returns the program's stdout, trimmed. A program that fails or takes too long gives an error.
    pub fn answer(self) -> io::Result<String> {
        let output = self.output_within(ANSWER_LIMIT)?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
        }
        let stderr = clip(String::from_utf8_lossy(&output.stderr).trim(), 200);
        Err(io::Error::other(format!("{} {stderr}", output.status).trim_end().to_owned()))
    }

    /// Waits for the program to end, and returns its output. After `limit`, its process group is killed.
    pub fn output_within(self, limit: Duration) -> io::Result<Output> {
        let Self { mut child, began } = self;
        let finished = child.wait_until(began + limit, |child| child.status().is_some() && child.is_output_closed());
        if finished && let Some(status) = child.status() {
            return Ok(Output {
                status,
                stdout: child.collected(Stream::Stdout),
                stderr: child.collected(Stream::Stderr),
            });
        }
        child.kill_group();
        Err(io::Error::new(io::ErrorKind::TimedOut, format!("no answer within {} s", limit.as_secs())))
    }
}
