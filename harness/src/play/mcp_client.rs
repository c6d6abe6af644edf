//! Starts a plugin's MCP server as its host does, recalls through it, and tells it to end.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::{Value, json};

use super::limits::FLOOD_BYTES;
use crate::host::{Host, InstalledPlugin, Launch, Unknowns};
use crate::model::{Ending, ServerRun};
use crate::scenario::{ServerEnd, ServerUse};
use crate::text::{clip, js_json, shell_line};

const ANSWER_LIMIT: Duration = Duration::from_secs(20);
const EXIT_LIMIT: Duration = Duration::from_secs(3);

struct Client {
    stdin: Option<ChildStdin>,
    lines: Receiver<String>,
    next_id: u32,
    run: ServerRun,
}

/// With several servers, the first that gives a result counts.
pub fn visit(host: &dyn Host, installed: &InstalledPlugin, unknowns: &Unknowns, usage: &ServerUse) -> ServerRun {
    let undeclared =
        installed.plugin.dropped_servers.first().map_or("the plugin declares no stdio server", String::as_str);
    let mut run = ServerRun { failure: Some(undeclared.to_owned()), ..ServerRun::default() };
    for server in &installed.plugin.servers {
        let launch = host.launch_server(server, installed, unknowns);
        run = ServerRun { command: shell_line(&launch.argv), ..visit_one(&launch, usage) };
        if run.result.is_some() {
            break;
        }
    }
    run
}

fn visit_one(launch: &Launch, usage: &ServerUse) -> ServerRun {
    let mut child = match launch
        .command()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0)
        .spawn()
    {
        Ok(child) => child,
        Err(cause) => {
            return ServerRun {
                failure: Some(format!("`{}` cannot be started: {cause}", launch.argv[0])),
                ..ServerRun::default()
            };
        }
    };
    let complaints = lines_of(child.stderr.take());
    let mut client = Client {
        stdin: child.stdin.take(),
        lines: lines_of(child.stdout.take()),
        next_id: 0,
        run: ServerRun::default(),
    };
    client.run.failure = client.recall(&usage.recall).err();
    match usage.end {
        ServerEnd::CloseStdin => client.stdin = None,
        ServerEnd::Sigterm => drop(kill_process(Pid::from_child(&child), Signal::TERM)),
    }
    client.run.ending = await_exit(&mut child);
    // A host's end of the pipe goes with the server, as Node closes it when the child exits.
    client.stdin = None;
    let rest = |lines: &Receiver<String>| {
        std::iter::from_fn(|| lines.recv_timeout(Duration::from_millis(250)).ok()).take(1000).collect::<Vec<_>>()
    };
    rest(&client.lines).iter().for_each(|line| drop(client.parse(line)));
    ServerRun { stderr: clip(&rest(&complaints).join("\n"), 2000), ..client.run }
}

fn lines_of(stream: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    let lines_read = move || {
        stream
            .into_iter()
            .flat_map(|stream| BufReader::new(stream.take(FLOOD_BYTES as u64)).split(b'\n').map_while(Result::ok))
    };
    thread::spawn(move || {
        lines_read().take(10_000).try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
    });
    lines
}

fn await_exit(child: &mut Child) -> Option<Ending> {
    let deadline = Instant::now() + EXIT_LIMIT;
    while Instant::now() < deadline {
        if let Ok(Some(status)) = child.try_wait() {
            return Some(status.into());
        }
        thread::sleep(Duration::from_millis(5));
    }
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    let _ = child.wait();
    None
}

impl Client {
    fn recall(&mut self, query: &str) -> Result<(), String> {
        let client = json!({"name": "respire-conform", "version": env!("CARGO_PKG_VERSION")});
        self.request("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}))?;
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        let listing = self.request("tools/list", json!({}))?;
        let tools = listing["tools"].as_array().map_or(&[][..], Vec::as_slice);
        let named =
            |word: &&str| tools.iter().find(|tool| tool["name"].as_str().is_some_and(|name| name.contains(word)));
        let tool = ["recall", "search", "find"]
            .iter()
            .find_map(named)
            .ok_or("it lists no tool with `recall`, `search` or `find` in its name")?;
        let argument = tool["inputSchema"]["required"][0].as_str().unwrap_or("query");
        let result = self.request("tools/call", json!({"name": tool["name"], "arguments": {argument: query}}))?;
        let texts: Vec<&str> =
            result["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str()).collect();
        self.run.reported_error = result["isError"] == true;
        self.run.result = Some(texts.join("\n"));
        Ok(())
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let (id, deadline) = (self.next_id, Instant::now() + ANSWER_LIMIT);
        self.next_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        loop {
            let line = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())).map_err(
                |cause| match cause {
                    RecvTimeoutError::Timeout => {
                        format!("it did not answer `{method}` within {} s", ANSWER_LIMIT.as_secs())
                    }
                    RecvTimeoutError::Disconnected => format!("it ended before answering `{method}`"),
                },
            )?;
            let Some(mut message) =
                self.parse(&line).filter(|message| message["id"] == id && message.get("method").is_none())
            else {
                continue;
            };
            self.run.reported_error = message.get("error").is_some();
            return if self.run.reported_error {
                Err(format!("it answered `{method}` with the error {}", message["error"]))
            } else {
                Ok(message["result"].take())
            };
        }
    }

    fn send(&mut self, message: &Value) {
        // A server that has gone shows in the missing answer.
        let _ = self.stdin.as_mut().map(|stdin| stdin.write_all(format!("{message}\n").as_bytes()));
    }

    fn parse(&mut self, line: &str) -> Option<Value> {
        let message = js_json::parse::<Value>(line.as_bytes()).ok().filter(|message| message["jsonrpc"] == "2.0");
        if message.is_none() && !line.trim().is_empty() {
            self.run.stray_output.get_or_insert_with(|| clip(line, 300));
        }
        message
    }
}
