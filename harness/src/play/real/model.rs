//! A mock model on loopback. It answers `Done.`, calls a tool when the scenario says so, and records its requests.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::matchers::{method, path_regex};
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::{Piece, wire};
use crate::os::{lock, now_ms};
use crate::play::limits::MAX_CONTINUATIONS;
use crate::text::js_json;

/// The model's answer to a review of the turn.
const NOTHING_TO_KEEP: &str = r#"{"facts":[]}"#;

/// An HTTP server that speaks the OpenAI API.
pub struct MockModel {
    server: MockServer,
    script: Arc<Mutex<Script>>,
}

/// A call that the model makes to one of the host's tools.
#[derive(Debug, Clone)]
pub struct ToolCall {
    pub name: &'static str,
    pub arguments: Value,
}

/// A request that belongs to the conversation or to a review. Side requests, such as one for a title, offer at most one
/// tool and are not recorded.
#[derive(Debug, Clone)]
pub struct ModelRequest {
    pub at_ms: u64,
    pub pieces: Vec<Piece>,
    /// The tools that the request offers, as JSON. Some hosts list the skills in the description of a tool.
    pub tools: String,
    /// Whether the model answered with the tool call, and not with a reply.
    pub called_tool: bool,
}

/// What the model is to answer, and what it has been asked.
#[derive(Default)]
struct Script {
    /// The name of a tool that only the host's requests offer, and the delay for answering any other request.
    reviewing: Option<(&'static str, Duration)>,
    reviews: Vec<ModelRequest>,
    tool: Option<ToolCall>,
    requests: Vec<ModelRequest>,
    /// The number of answers so far, from which their ids are made.
    answers: usize,
}

impl MockModel {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let script = Arc::<Mutex<Script>>::default();
        let shared = script.clone();
        let mock = Mock::given(method("POST"))
            .and(path_regex("/(chat/completions|responses)$"))
            .respond_with(move |request: &Request| lock(&shared).answer(request));
        // The server runs on a thread of its own; this runtime only sets it up.
        let server = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let server = MockServer::builder().listener(listener).disable_request_recording().start().await;
            server.register(mock).await;
            server
        });
        Ok(Self { server, script })
    }

    /// Treats each later request that does not offer `host_tool` as a review by the plugin, and answers it after
    /// `stall`.
    pub fn expect_reviews(&self, host_tool: &'static str, stall: Duration) {
        lock(&self.script).reviewing = Some((host_tool, stall));
    }

    /// Returns the plugin's review requests since the last call.
    pub fn take_reviews(&self) -> Vec<ModelRequest> {
        std::mem::take(&mut lock(&self.script).reviews)
    }

    /// Returns the base URL of the API, which ends in `/v1`.
    pub fn url(&self) -> String {
        format!("{}/v1", self.server.uri())
    }

    /// Begins a turn, whose first request is answered with `tool` if there is one.
    pub fn expect_turn(&self, tool: Option<ToolCall>) {
        let mut script = lock(&self.script);
        script.tool = tool;
        script.requests.clear();
    }

    /// Returns the requests of the conversation since the last call or the start of the turn.
    pub fn take_requests(&self) -> Vec<ModelRequest> {
        std::mem::take(&mut lock(&self.script).requests)
    }
}

impl Script {
    fn answer(&mut self, request: &Request) -> ResponseTemplate {
        let at_ms = now_ms();
        let body = js_json::parse::<Value>(&request.body).unwrap_or_default();
        let tools = body["tools"].as_array().map_or(&[][..], Vec::as_slice);
        if let Some((host_tool, stall)) = self.reviewing
            && !tools.iter().any(|tool| tool["function"]["name"] == host_tool)
        {
            self.reviews.push(ModelRequest {
                at_ms,
                pieces: wire::pieces(&body),
                tools: body["tools"].to_string(),
                called_tool: false,
            });
            return wire::chat_completion(&body, None, NOTHING_TO_KEEP, 0).set_delay(stall);
        }
        let is_conversation = tools.len() > 1;
        let tool = if is_conversation { self.tool.take() } else { None };
        let replies = self.requests.iter().filter(|earlier| !earlier.called_tool).count() as u32;
        if is_conversation && replies <= MAX_CONTINUATIONS {
            self.requests.push(ModelRequest {
                at_ms,
                pieces: wire::pieces(&body),
                tools: body["tools"].to_string(),
                called_tool: tool.is_some(),
            });
        }
        self.answers += 1;
        if is_conversation && replies > MAX_CONTINUATIONS {
            // Some hosts let a hook continue a turn for ever. An error is the model's only way to end it.
            let error = json!({"error": {"type": "invalid_request_error", "message": "the turn does not end"}});
            ResponseTemplate::new(400).set_body_json(error)
        } else if request.url.path().ends_with("/responses") {
            wire::response(tool.as_ref(), self.answers)
        } else {
            wire::chat_completion(&body, tool.as_ref(), wire::REPLY, self.answers)
        }
    }
}
