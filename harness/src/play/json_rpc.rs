//! A JSON-RPC client for a child process that reads and writes one JSON message a line.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::limits::FLOOD_BYTES;
use crate::host::Launch;
use crate::os::child::{Child, ChildOptions, NoOutput, Reading, StartError, Stream, Wiring};
use crate::text::{clip, js_json};

/// The most lines that are read from each stream of an MCP server.
const MAX_SERVER_LINES: usize = 10_000;
const METHOD_NOT_FOUND: i32 = -32601;

/// The kind of program that the client talks to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Peer {
    /// A real host. Any JSON counts as a message, and the host's requests are answered.
    RealHost,
    /// A plugin's MCP server. Its output is limited, only JSON-RPC 2.0 counts as a message, and it gets no answers.
    McpServer,
}

/// The result of a call, or the error object that the peer sent in its place.
pub type Response = Result<Value, Value>;

pub struct JsonRpcClient {
    /// The peer's process. The owner of the client decides how to end it.
    pub child: Child,
    /// The first line on stdout that was neither a message nor blank.
    pub stray_output: Option<String>,
    peer: Peer,
    next_id: u64,
    last_sent: Instant,
}

impl Peer {
    /// Returns how long the peer may take to answer a message. For a host, this includes the time of its hooks.
    pub fn answer_limit(self) -> Duration {
        match self {
            Self::RealHost => Duration::from_secs(180),
            Self::McpServer => Duration::from_secs(20),
        }
    }

    fn child_options(self) -> ChildOptions {
        let wiring = Wiring::Pipes;
        match self {
            Self::RealHost => {
                ChildOptions { wiring, stdout: Reading::ALL_LINES, stderr: Reading::Tail, flood_bytes: None }
            }
            Self::McpServer => {
                let lines = Reading::Lines { max_lines: MAX_SERVER_LINES };
                ChildOptions { wiring, stdout: lines, stderr: lines, flood_bytes: Some(FLOOD_BYTES) }
            }
        }
    }
}

/// Returns the name and version with which the harness introduces itself to a peer.
pub fn client_info() -> Value {
    json!({"name": "respire-conform", "version": env!("CARGO_PKG_VERSION")})
}

impl JsonRpcClient {
    pub fn start(launch: &Launch, peer: Peer) -> Result<Self, StartError> {
        let child = Child::start(&mut launch.command(), peer.child_options())?;
        // The official MCP client counts from 0, so a server must not take that id for a missing one.
        let next_id = if peer == Peer::McpServer { 0 } else { 1 };
        Ok(Self { child, stray_output: None, peer, next_id, last_sent: Instant::now() })
    }

    /// Sends a message without blocking. If the peer has ended, the next `receive` shows that.
    pub fn send(&mut self, message: &Value) {
        self.last_sent = Instant::now();
        self.child.send(format!("{message}\n"));
    }

    /// Returns the next message. The peer's time limit counts from the last message that was sent.
    pub fn receive(&mut self) -> Result<Value, NoOutput> {
        self.receive_by(self.last_sent + self.peer.answer_limit())
    }

    /// Returns the next message that arrives before `deadline`.
    pub fn receive_by(&mut self, deadline: Instant) -> Result<Value, NoOutput> {
        loop {
            let line = self.child.next_output(Stream::Stdout, deadline)?;
            if let Some(message) = self.parse(&line) {
                return Ok(message);
            }
            // A host's output has no limit, so lines that are not messages could keep this loop going for ever.
            if self.peer == Peer::RealHost && Instant::now() > deadline {
                return Err(NoOutput::TimedOut);
            }
        }
    }

    /// Calls `method` and waits for the response.
    ///
    /// `on_message` gets each other message that arrives meanwhile. If that is a request, it returns the result.
    pub fn call(
        &mut self,
        method: &str,
        params: Value,
        mut on_message: impl FnMut(&Value) -> Option<Value>,
    ) -> Result<Response, NoOutput> {
        let id = self.next_id;
        self.next_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        loop {
            let mut message = self.receive()?;
            if message.get("method").is_some() || message["id"] != id {
                let result = on_message(&message);
                self.answer(&message, result);
            } else if let Some(error) = message.get_mut("error") {
                return Ok(Err(error.take()));
            } else {
                return Ok(Ok(message["result"].take()));
            }
        }
    }

    /// Answers `message` if it is a host's request. Without a result, the answer is the error "Method not found".
    pub fn answer(&mut self, message: &Value, result: Option<Value>) {
        if self.peer == Peer::McpServer || message.get("method").is_none() {
            return;
        }
        let Some(id) = message.get("id") else { return };
        let response = match result {
            Some(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            None => {
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}})
            }
        };
        self.send(&response);
    }

    /// Returns the message in a line of stdout. A line that holds none is noted as stray output.
    pub fn parse(&mut self, line: &[u8]) -> Option<Value> {
        let line = String::from_utf8_lossy(line);
        if let Ok(message) = js_json::parse::<Value>(line.as_bytes())
            && (self.peer == Peer::RealHost || message["jsonrpc"] == "2.0")
        {
            return Some(message);
        }
        if self.stray_output.is_none() && !line.trim().is_empty() {
            self.stray_output = Some(clip(&line, 300));
        }
        None
    }
}
