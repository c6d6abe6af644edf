//! The client of a plugin's MCP server. It starts the server as the host would, makes one recall, and ends the server.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::json_rpc::{JsonRpcClient, Peer, client_info};
use crate::host::{Host, InstalledPlugin, Launch, Unknowns};
use crate::model::{Ending, Evidence, Feature, HostInfo, ServerRun};
use crate::os::child::{Child, NoOutput, Signal, Stream};
use crate::scenario::{ServerEnd, ServerUse};
use crate::text::{clip, shell_line};

/// How long a server may take to exit after it was told to.
const EXIT_LIMIT: Duration = Duration::from_secs(3);
/// How long the client waits for one more line after the server has ended.
const LINE_WAIT: Duration = Duration::from_millis(250);
const MAX_REMAINING_LINES: usize = 1000;
/// The words that mark the name of a recall tool, the best one first.
const RECALL_WORDS: [&str; 3] = ["recall", "search", "find"];
/// The protocol revisions that open with the handshake `initialize`, newest first.
const HANDSHAKE_REVISIONS: [&str; 5] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"];
/// The current revision. It has no handshake, and each request names the revision instead.
const CURRENT_REVISION: &str = "2026-07-28";

struct McpClient<'a> {
    rpc: JsonRpcClient,
    host: &'a HostInfo,
    unknowns: &'a Unknowns,
    /// Whether the server speaks only the current revision.
    is_current: bool,
    /// Whether the server's last answer was an error.
    reported_error: bool,
}

/// Makes a recall through the plugin's server. With several servers, the first one that gives a result counts.
pub fn use_server(host: &dyn Host, installed: &InstalledPlugin, unknowns: &Unknowns, usage: &ServerUse) -> ServerRun {
    let why_no_server =
        installed.plugin.dropped_servers.first().map_or("the plugin declares no stdio server", String::as_str);
    let mut run = ServerRun { failure: Some(why_no_server.to_owned()), never_started: true, ..ServerRun::default() };
    for server in &installed.plugin.servers {
        let launch = host.launch_server(server, installed, unknowns);
        run = run_server(&launch, usage, host.info(), unknowns);
        if run.result.is_some() {
            break;
        }
    }
    run
}

/// Returns the names of the tools of all the plugin's servers, or `None` if it has no server or one does not answer.
pub fn tool_names(host: &dyn Host, installed: &InstalledPlugin, unknowns: &Unknowns) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for server in &installed.plugin.servers {
        let rpc = JsonRpcClient::start(&host.launch_server(server, installed, unknowns), Peer::McpServer).ok()?;
        let mut client = McpClient { rpc, host: host.info(), unknowns, is_current: false, reported_error: false };
        let listing = client.connect().and_then(|()| client.request("tools/list", json!({})));
        end_server(&mut client.rpc.child, ServerEnd::CloseStdin);
        client.rpc.child.kill_group();
        names.extend(
            listing.ok()?["tools"].as_array()?.iter().filter_map(|tool| tool["name"].as_str().map(String::from)),
        );
    }
    if names.is_empty() { None } else { Some(names) }
}

fn run_server(launch: &Launch, usage: &ServerUse, host: &HostInfo, unknowns: &Unknowns) -> ServerRun {
    let mut run = ServerRun { command: shell_line(&launch.argv), ..ServerRun::default() };
    let mut client = match JsonRpcClient::start(launch, Peer::McpServer) {
        Ok(rpc) => McpClient { rpc, host, unknowns, is_current: false, reported_error: false },
        Err(cause) => {
            run.failure = Some(format!("`{}` cannot be started: {cause}", launch.argv[0]));
            run.never_started = true;
            return run;
        }
    };
    match client.recall(&usage.recall) {
        Ok(text) => run.result = Some(text),
        Err(why) => run.failure = Some(why),
    }
    run.reported_error = client.reported_error;

    let mut rpc = client.rpc;
    run.ending = end_server(&mut rpc.child, usage.end);
    for line in remaining_lines(&mut rpc.child, Stream::Stdout) {
        rpc.parse(&line);
    }
    run.stray_output = rpc.stray_output;
    let stderr = remaining_lines(&mut rpc.child, Stream::Stderr).join(&b'\n');
    run.stderr = clip(&String::from_utf8_lossy(&stderr), 2000);
    run
}

/// Tells the server to end, and returns how it ended. Returns `None` if the server had to be killed.
fn end_server(server: &mut Child, how: ServerEnd) -> Option<Ending> {
    match how {
        ServerEnd::CloseStdin => server.close_input(),
        ServerEnd::Sigterm => server.signal(Signal::TERM),
    }
    server.wait_until(Instant::now() + EXIT_LIMIT, |server| server.status().is_some());
    let ending = server.status().map(Ending::from);
    if ending.is_none() {
        server.kill_group();
    }
    // Node closes a child's stdin when the child exits, so a real host does too.
    server.close_input();
    ending
}

fn remaining_lines(server: &mut Child, stream: Stream) -> Vec<Vec<u8>> {
    let mut lines = Vec::new();
    while lines.len() < MAX_REMAINING_LINES
        && let Ok(line) = server.next_output(stream, Instant::now() + LINE_WAIT)
    {
        lines.push(line);
    }
    lines
}

impl McpClient<'_> {
    /// Calls the server's recall tool. Returns the text of the result, or the reason why there is none.
    fn recall(&mut self, query: &str) -> Result<String, String> {
        self.connect()?;
        let listing = self.request("tools/list", json!({}))?;
        let tool = recall_tool(&listing).ok_or("it lists no tool with `recall`, `search` or `find` in its name")?;
        let argument = tool["inputSchema"]["required"][0].as_str().unwrap_or("query");
        let result = self.request("tools/call", json!({"name": tool["name"], "arguments": {argument: query}}))?;
        self.reported_error = result["isError"] == true;
        let parts = result["content"].as_array().into_iter().flatten();
        let texts: Vec<&str> = parts.filter_map(|part| part["text"].as_str()).collect();
        Ok(texts.join("\n"))
    }

    /// Agrees on a revision with the server.
    ///
    /// The handshake comes first, as in the real hosts, because an older server may end at a request that comes before
    /// it. A server that has no handshake answers it with an error.
    fn connect(&mut self) -> Result<(), String> {
        let params =
            json!({"protocolVersion": HANDSHAKE_REVISIONS[0], "capabilities": {}, "clientInfo": client_info()});
        let result = match self.request("initialize", params) {
            Ok(result) => result,
            Err(_) if self.reported_error && self.discovers_current_revision() => return self.use_current_revision(),
            Err(why) => return Err(why),
        };
        let revision = &result["protocolVersion"];
        if !HANDSHAKE_REVISIONS.iter().any(|known| revision == known) {
            return Err(format!(
                "it answered `initialize` with the `protocolVersion` {revision}, which clients refuse"
            ));
        }
        self.rpc.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        Ok(())
    }

    fn discovers_current_revision(&mut self) -> bool {
        let Ok(Ok(result)) = self.rpc.call("server/discover", json!({"_meta": request_metadata()}), |_| None) else {
            return false;
        };
        result["supportedVersions"].as_array().is_some_and(|revisions| revisions.contains(&json!(CURRENT_REVISION)))
    }

    /// Goes on in the current revision, if the host speaks it.
    fn use_current_revision(&mut self) -> Result<(), String> {
        let host_speaks_it = if self.host.has(Feature::McpHandshakeOnly) {
            false
        } else if self.host.evidence == Evidence::Specification {
            true
        } else {
            !self.unknowns.assumes_worst(&format!("whether this host speaks revision {CURRENT_REVISION} of MCP"))
        };
        if !host_speaks_it {
            return Err(format!(
                "it speaks only revision {CURRENT_REVISION} of MCP, and this host needs the handshake `initialize`"
            ));
        }
        self.is_current = true;
        self.reported_error = false;
        Ok(())
    }

    fn request(&mut self, method: &str, mut params: Value) -> Result<Value, String> {
        if self.is_current {
            params["_meta"] = request_metadata();
        }
        match self.rpc.call(method, params, |_| None) {
            Ok(Ok(result)) => Ok(result),
            Ok(Err(error)) => {
                self.reported_error = true;
                Err(format!("it answered `{method}` with the error {error}"))
            }
            Err(NoOutput::TimedOut) => {
                Err(format!("it did not answer `{method}` within {} s", Peer::McpServer.answer_limit().as_secs()))
            }
            Err(NoOutput::Closed) => Err(format!("it ended before answering `{method}`")),
        }
    }
}

/// Returns the `_meta` that every request has in the current revision.
fn request_metadata() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": CURRENT_REVISION,
        "io.modelcontextprotocol/clientInfo": client_info(),
        "io.modelcontextprotocol/clientCapabilities": {},
    })
}

/// Finds the recall tool in the result of `tools/list`.
fn recall_tool(listing: &Value) -> Option<&Value> {
    let tools = listing["tools"].as_array()?;
    RECALL_WORDS
        .iter()
        .find_map(|word| tools.iter().find(|tool| tool["name"].as_str().is_some_and(|name| name.contains(word))))
}
