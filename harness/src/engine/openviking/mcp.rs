//! The MCP route, over streamable HTTP. All tools are listed, but only those that search and read are implemented.

use serde_json::{Value, json};
use wiremock::Request;

use super::Response;
use super::reply::{Answer, required};
use super::service::header;
use super::user_data::RequestContext;

const VERSIONS: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
/// Each tool with its required arguments.
const TOOLS: [(&str, &[&str]); 15] = [
    ("find", &["query"]),
    ("search", &["query"]),
    ("read", &["uris"]),
    ("list", &["uri"]),
    ("tree", &[]),
    ("remember", &["messages"]),
    ("write", &["uri", "content"]),
    ("edit", &["uri", "old_string", "new_string"]),
    ("add_resource", &[]),
    ("list_watches", &[]),
    ("cancel_watch", &["to_uri"]),
    ("grep", &["uri", "pattern"]),
    ("glob", &["pattern"]),
    ("forget", &["uri"]),
    ("health", &[]),
];

pub fn refusal(status: u16, code: i32, message: &str) -> Response {
    let id = if status == 401 { None } else { Some("server-error") };
    Response::json(status, &json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))
}

impl RequestContext<'_> {
    pub fn mcp(&mut self, request: &Request) -> Answer {
        let body = self.body;
        let accepted = header(request, "accept").unwrap_or_default();
        if !accepted.contains("application/json") || !accepted.contains("text/event-stream") {
            return Err(refusal(406, -32600, "Not Acceptable: Client must accept JSON and event streams"));
        }
        if header(request, "mcp-protocol-version").is_some_and(|version| !VERSIONS.contains(&version)) {
            return Err(refusal(400, -32600, "Bad Request: Unsupported protocol version"));
        }
        let Some(id) = body.get("id") else {
            return Ok(Response { body: String::new(), ..Response::json(202, &Value::Null) });
        };
        let tool = |(name, required)| json!({"name": name, "inputSchema": {"type": "object", "required": required}});
        let (field, value) = match body["method"].as_str().unwrap_or_default() {
            "initialize" => {
                let asked = VERSIONS.into_iter().find(|version| body["params"]["protocolVersion"] == *version);
                let version = asked.unwrap_or(VERSIONS[3]);
                let server = json!({"name": "openviking", "version": "1.30.0"});
                ("result", json!({"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": server}))
            }
            "ping" => ("result", json!({})),
            "tools/list" => ("result", json!({"tools": TOOLS.map(tool)})),
            "tools/call" => ("result", self.call_tool(&body["params"])),
            _ => ("error", json!({"code": -32601, "message": "Method not found"})),
        };
        let body = format!("event: message\r\ndata: {}\r\n\r\n", json!({"jsonrpc": "2.0", "id": id, field: value}));
        Ok(Response { status: 200, body, content_type: "text/event-stream", delay_ms: 0 })
    }

    fn call_tool(&mut self, params: &Value) -> Value {
        let name = params["name"].as_str().unwrap_or_default();
        let body = &params["arguments"];
        let mut context =
            RequestContext { user: self.user, data: self.data, call: self.call, hides_seeded: self.hides_seeded, body };
        let outcome = match name {
            "find" | "search" => context.hits(|_, _| true).map_err(|refusal| refusal.body).map(|hits| {
                let lines = hits.iter().map(|(path, file)| format!("- {}\n  {}", context.uri(path), file.text));
                lines.collect::<Vec<_>>().join("\n")
            }),
            "read" => required(body, "uris").and_then(|uri| context.text_of(uri)).map_err(|refusal| refusal.body),
            _ if TOOLS.iter().any(|(known, _)| *known == name) => Err(format!("the fake server does not run {name}")),
            _ => Err(format!("Unknown tool: {name}")),
        };
        match outcome {
            Ok(text) => json!({
                "content": [{"type": "text", "text": text}], "structuredContent": {"result": text}, "isError": false,
            }),
            Err(text) => json!({"content": [{"type": "text", "text": text}], "isError": true}),
        }
    }
}
