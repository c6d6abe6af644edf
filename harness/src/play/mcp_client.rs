//! The client of a plugin's MCP server. It starts the server as the host would, makes one recall, and ends the server.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::json_rpc::{JsonRpcClient, Peer, client_info};
use crate::host::{Host, InstalledPlugin, Launch, Unknowns};
use crate::model::{Ending, ServerRun};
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

struct McpClient {
    rpc: JsonRpcClient,
    /// Whether the server's last answer was an error.
    reported_error: bool,
}

/// Makes a recall through the plugin's server. With several servers, the first one that gives a result counts.
pub fn use_server(host: &dyn Host, installed: &InstalledPlugin, unknowns: &Unknowns, usage: &ServerUse) -> ServerRun {
    let why_no_server =
        installed.plugin.dropped_servers.first().map_or("the plugin declares no stdio server", String::as_str);
    let mut run = ServerRun { failure: Some(why_no_server.to_owned()), ..ServerRun::default() };
    for server in &installed.plugin.servers {
        let launch = host.launch_server(server, installed, unknowns);
        run = run_server(&launch, usage);
        if run.result.is_some() {
            break;
        }
    }
    run
}

fn run_server(launch: &Launch, usage: &ServerUse) -> ServerRun {
    let mut run = ServerRun { command: shell_line(&launch.argv), ..ServerRun::default() };
    let mut client = match JsonRpcClient::start(launch, Peer::McpServer) {
        Ok(rpc) => McpClient { rpc, reported_error: false },
        Err(cause) => {
            run.failure = Some(format!("`{}` cannot be started: {cause}", launch.argv[0]));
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

impl McpClient {
    /// Calls the server's recall tool. Returns the text of the result, or the reason why there is none.
    fn recall(&mut self, query: &str) -> Result<String, String> {
        let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client_info()});
        self.request("initialize", params)?;
        self.rpc.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        let listing = self.request("tools/list", json!({}))?;
        let tool = recall_tool(&listing).ok_or("it lists no tool with `recall`, `search` or `find` in its name")?;
        let argument = tool["inputSchema"]["required"][0].as_str().unwrap_or("query");
        let result = self.request("tools/call", json!({"name": tool["name"], "arguments": {argument: query}}))?;
        self.reported_error = result["isError"] == true;
        let parts = result["content"].as_array().into_iter().flatten();
        let texts: Vec<&str> = parts.filter_map(|part| part["text"].as_str()).collect();
        Ok(texts.join("\n"))
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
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

/// Finds the recall tool in the result of `tools/list`.
fn recall_tool(listing: &Value) -> Option<&Value> {
    let tools = listing["tools"].as_array()?;
    RECALL_WORDS
        .iter()
        .find_map(|word| tools.iter().find(|tool| tool["name"].as_str().is_some_and(|name| name.contains(word))))
}
