//! A host process that speaks JSON, one message a line, on its stdin and stdout.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use crate::host::Launch;
use crate::os::{Question, lock};
use crate::play::PlayError;
use crate::text::{clip, js_json, shell_line};

/// The longest that a host may take over one message, hooks included.
const MAX_WAIT: Duration = Duration::from_secs(180);
/// A host gets this long to save its session once its stdin is closed.
const EXIT_GRACE: Duration = Duration::from_secs(2);
const KEPT_COMPLAINTS: usize = 5;

pub struct JsonLines {
    child: Child,
    outbox: Option<Sender<String>>,
    inbox: Receiver<Value>,
    complaints: Arc<Mutex<Vec<String>>>,
    last_sent: Instant,
    calls: u64,
}

/// Runs one of the host's commands, and returns what it printed.
pub fn run_to_end(launch: &Launch) -> Result<String, PlayError> {
    let output = Question::start(&mut launch.command()).and_then(|probe| probe.output_within(MAX_WAIT));
    let output = output.map_err(|cause| not_started(launch, &cause))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    if output.status.success() {
        return Ok(stdout);
    }
    let said = clip(format!("{stdout}\n{stderr}").trim(), 600);
    Err(PlayError::Host(format!("`{}` failed ({}): {said}", shell_line(&launch.argv), output.status)))
}

fn not_started(launch: &Launch, cause: &std::io::Error) -> PlayError {
    PlayError::Host(format!("cannot start {}: {cause}", launch.argv[0]))
}

impl JsonLines {
    pub fn start(launch: &Launch) -> Result<Self, PlayError> {
        let mut command = launch.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut child = command.spawn().map_err(|cause| not_started(launch, &cause))?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let ((outbox, unsent), (received, inbox)) = (mpsc::channel::<String>(), mpsc::channel());
        let complaints = Arc::new(Mutex::new(Vec::new()));
        let noted = complaints.clone();
        // A host that has stopped reading must not block the player.
        thread::spawn(move || stdin.map(|mut stdin| unsent.iter().try_for_each(|line| writeln!(stdin, "{line}"))));
        thread::spawn(move || {
            let lines = stdout.into_iter().flat_map(|stdout| BufReader::new(stdout).split(b'\n').map_while(Result::ok));
            lines.filter_map(|line| js_json::parse(&line).ok()).for_each(|value| drop(received.send(value)));
        });
        thread::spawn(move || {
            for line in stderr.into_iter().flat_map(|stderr| BufReader::new(stderr).split(b'\n').map_while(Result::ok))
            {
                let mut noted = lock(&noted);
                noted.push(clip(&String::from_utf8_lossy(&line), 300));
                let surplus = noted.len().saturating_sub(KEPT_COMPLAINTS);
                noted.drain(..surplus);
            }
        });
        Ok(Self { child, outbox: Some(outbox), inbox, complaints, last_sent: Instant::now(), calls: 0 })
    }

    pub fn send(&mut self, message: &Value) {
        self.last_sent = Instant::now();
        // A host that has gone shows in the next `receive`.
        let _ = self.outbox.as_ref().map(|outbox| outbox.send(message.to_string()));
    }

    /// Closes the host's stdin, which tells it to exit.
    pub fn hang_up(&mut self) {
        self.outbox = None;
    }

    /// `None` if the host stays silent for that long.
    pub fn receive_within(&mut self, patience: Duration) -> Result<Option<Value>, PlayError> {
        match self.inbox.recv_timeout(patience) {
            Ok(message) => Ok(Some(message)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => self.receive().map(Some),
        }
    }

    pub fn receive(&mut self) -> Result<Value, PlayError> {
        self.inbox.recv_timeout(MAX_WAIT.saturating_sub(self.last_sent.elapsed())).map_err(|cause| {
            let what = match cause {
                RecvTimeoutError::Timeout => format!("did not answer within {} s", MAX_WAIT.as_secs()),
                RecvTimeoutError::Disconnected => "ended".to_owned(),
            };
            let complaints = lock(&self.complaints).join(" | ");
            PlayError::Host(format!("the real host {what}; its last words: {complaints}"))
        })
    }

    /// A JSON-RPC call; the inner error is the host's own. `other` gets every message that comes before the answer,
    /// and returns the result for one that is a request.
    pub fn call(
        &mut self,
        method: &str,
        params: Value,
        mut other: impl FnMut(&Value) -> Option<Value>,
    ) -> Result<Result<Value, String>, PlayError> {
        self.calls += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}));
        loop {
            let mut message = self.receive()?;
            if message.get("method").is_some() || message["id"] != self.calls {
                let result = other(&message);
                self.answer(&message, result);
            } else if let Some(error) = message.get("error") {
                return Ok(Err(error.to_string()));
            } else {
                return Ok(Ok(message["result"].take()));
            }
        }
    }

    /// A call that must succeed.
    pub fn require(&mut self, method: &str, params: Value) -> Result<Value, PlayError> {
        self.call(method, params, |_| None)?
            .map_err(|error| PlayError::Host(format!("the real host refused `{method}`: {error}")))
    }

    /// Answers `message` if it is a request; without a result, as one that is not understood.
    pub fn answer(&mut self, message: &Value, result: Option<Value>) {
        let (Some(id), Some(_)) = (message.get("id"), message.get("method")) else { return };
        self.send(&match result {
            Some(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            None => json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}}),
        });
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }
}

impl Drop for JsonLines {
    fn drop(&mut self) {
        self.hang_up();
        let deadline = Instant::now() + EXIT_GRACE;
        while self.inbox.recv_timeout(deadline.saturating_duration_since(Instant::now())).is_ok() {}
        // The group is usually empty by now.
        let _ = kill_process_group(self.pid(), Signal::KILL);
        let _ = self.child.wait();
    }
}
