//! The connection to a running real host. A host that fails to answer is reported as a [`PlayError`].

use std::fmt::Display;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::host::Launch;
use crate::os::Question;
use crate::os::child::NoOutput;
use crate::play::PlayError;
use crate::play::json_rpc::{JsonRpcClient, Peer};
use crate::text::{clip, shell_line};

/// How long a host gets to save its session after its stdin is closed.
const EXIT_GRACE: Duration = Duration::from_secs(2);
const LOOK_INTERVAL: Duration = Duration::from_millis(10);

/// A host process that reads and writes one JSON message a line. Dropping the connection ends the host.
pub struct HostConnection {
    rpc: JsonRpcClient,
}

/// Runs one of the host's commands to its end, and returns its stdout.
pub fn run_to_end(launch: &Launch) -> Result<String, PlayError> {
    let output = output_of(launch)?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    if output.status.success() {
        return Ok(stdout.into_owned());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let printed = clip(format!("{stdout}\n{stderr}").trim(), 600);
    Err(PlayError::Host(format!("`{}` failed ({}): {printed}", shell_line(&launch.argv), output.status)))
}

/// Runs a command of the host until it ends, and returns its output whatever its exit code is.
pub fn output_of(launch: &Launch) -> Result<std::process::Output, PlayError> {
    Question::start(&mut launch.command())
        .and_then(|question| question.output_within(Peer::RealHost.answer_limit()))
        .map_err(|cause| not_started(launch, cause))
}

fn not_started(launch: &Launch, cause: impl Display) -> PlayError {
    PlayError::Host(format!("cannot start {}: {cause}", launch.argv[0]))
}

impl HostConnection {
    pub fn start(launch: &Launch) -> Result<Self, PlayError> {
        let rpc = JsonRpcClient::start(launch, Peer::RealHost).map_err(|cause| not_started(launch, cause))?;
        Ok(Self { rpc })
    }

    pub fn send(&mut self, message: &Value) {
        self.rpc.send(message);
    }

    /// Closes the host's stdin, which tells the host to exit.
    pub fn close_input(&mut self) {
        self.rpc.child.close_input();
    }

    pub fn receive(&mut self) -> Result<Value, PlayError> {
        self.rpc.receive().map_err(|cause| self.error(cause))
    }

    /// Returns the next message, or `None` if there is none within `timeout`.
    pub fn receive_within(&mut self, timeout: Duration) -> Result<Option<Value>, PlayError> {
        match self.rpc.receive_by(Instant::now() + timeout) {
            Ok(message) => Ok(Some(message)),
            Err(NoOutput::TimedOut) => Ok(None),
            Err(NoOutput::Closed) => Err(self.error(NoOutput::Closed)),
        }
    }

    /// Waits until `look` finds something that the host does not announce, such as a line in a file. Requests of the
    /// host are refused meanwhile.
    pub fn wait_for<T>(&mut self, mut look: impl FnMut() -> Option<T>) -> Result<T, PlayError> {
        let deadline = Instant::now() + Peer::RealHost.answer_limit();
        loop {
            if let Some(found) = look() {
                return Ok(found);
            }
            if Instant::now() > deadline {
                return Err(self.error(NoOutput::TimedOut));
            }
            if let Some(message) = self.receive_within(LOOK_INTERVAL)? {
                self.answer(&message, None);
            }
        }
    }

    /// Makes a call, as [`JsonRpcClient::call`] does. The inner error is the one that the host answered with.
    pub fn call(
        &mut self,
        method: &str,
        params: Value,
        on_message: impl FnMut(&Value) -> Option<Value>,
    ) -> Result<Result<Value, String>, PlayError> {
        let response = self.rpc.call(method, params, on_message).map_err(|cause| self.error(cause))?;
        Ok(response.map_err(|error| error.to_string()))
    }

    /// Makes a call that must succeed, and returns its result.
    pub fn require(&mut self, method: &str, params: Value) -> Result<Value, PlayError> {
        self.call(method, params, |_| None)?
            .map_err(|error| PlayError::Host(format!("the real host refused `{method}`: {error}")))
    }

    /// Answers a request of the host, as [`JsonRpcClient::answer`] does.
    pub fn answer(&mut self, message: &Value, result: Option<Value>) {
        self.rpc.answer(message, result);
    }

    fn error(&self, cause: NoOutput) -> PlayError {
        let what = match cause {
            NoOutput::TimedOut => format!("did not answer within {} s", Peer::RealHost.answer_limit().as_secs()),
            NoOutput::Closed => "ended".to_owned(),
        };
        let stderr = self.rpc.child.tail().join(" | ");
        PlayError::Host(format!("the real host {what}; its last error output: {stderr}"))
    }
}

impl Drop for HostConnection {
    fn drop(&mut self) {
        self.close_input();
        let deadline = Instant::now() + EXIT_GRACE;
        while self.rpc.receive_by(deadline).is_ok() {}
        self.rpc.child.kill_group();
    }
}
