//! Asking a program of the machine's one question, with a time limit.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

/// How long an interpreter may take to say what it is.
const ANSWER_LIMIT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: u64 = 1 << 20;

/// A program that has been started, and whose answer is still to be read.
pub struct Question {
    child: Child,
    began: Instant,
    stdout: JoinHandle<Vec<u8>>,
    stderr: JoinHandle<Vec<u8>>,
}

impl Question {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn()?;
        let stdout = read_in_background(child.stdout.take());
        let stderr = read_in_background(child.stderr.take());
        Ok(Self { child, began: Instant::now(), stdout, stderr })
    }

    /// What an interpreter printed. It is an error if it fails or takes too long.
    pub fn answer(self) -> io::Result<String> {
        let output = self.output_within(ANSWER_LIMIT)?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
        }
        let complaint = crate::text::clip(String::from_utf8_lossy(&output.stderr).trim(), 200);
        Err(io::Error::other(format!("{} {complaint}", output.status).trim_end().to_owned()))
    }

    /// Waits for the program's end. Past `limit`, it is ended with all that it started.
    pub fn output_within(mut self, limit: Duration) -> io::Result<Output> {
        loop {
            if self.stdout.is_finished()
                && self.stderr.is_finished()
                && let Some(status) = self.child.try_wait()?
            {
                let stdout = self.stdout.join().unwrap_or_default();
                let stderr = self.stderr.join().unwrap_or_default();
                return Ok(Output { status, stdout, stderr });
            }
            if self.began.elapsed() > limit {
                kill_process_group(Pid::from_child(&self.child), Signal::KILL)?;
                self.child.wait()?;
                return Err(io::Error::new(io::ErrorKind::TimedOut, format!("no answer within {} s", limit.as_secs())));
            }
            thread::sleep(Duration::from_millis(1));
        }
    }
}

fn read_in_background(stream: Option<impl Read + Send + 'static>) -> JoinHandle<Vec<u8>> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(stream) = stream {
            // What was read before an error is the answer.
            let _ = stream.take(MAX_ANSWER_BYTES).read_to_end(&mut bytes);
        }
        bytes
    })
}
