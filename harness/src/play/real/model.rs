//! A model on loopback that answers `Done.`, calls a tool when told to, and keeps what it was asked.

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

/// What a review of the turn is answered with.
const NOTHING_TO_KEEP: &str = r#"{"facts":[]}"#;

pub struct MockModel {
    server: MockServer,
    script: Arc<Mutex<Script>>,
}

#[derive(Debug, Clone)]
pub struct ToolCall {
    pub name: &'static str,
    pub arguments: Value,
}

/// A request of the conversation itself. Side requests, as for a title, offer one tool at most and are not kept.
#[derive(Debug, Clone)]
pub struct ModelRequest {
    pub at_ms: u64,
    pub pieces: Vec<Piece>,
    /// It was answered with the tool call, not with a reply.
    pub called_tool: bool,
}

#[derive(Default)]
struct Script {
    /// The tool that only the host's requests offer, and how long any other request waits.
    reviewing: Option<(&'static str, Duration)>,
    reviews: Vec<ModelRequest>,
    tool: Option<ToolCall>,
    requests: Vec<ModelRequest>,
    answers: usize,
}

impl MockModel {
    pub fn start() -> io::Result<Self> {
        let (listener, script) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, Arc::<Mutex<Script>>::default());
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

    /// From now on, a request that does not offer `host_tool` is the plugin's own, and is answered after `stall`.
    pub fn expect_reviews(&self, host_tool: &'static str, stall: Duration) {
        lock(&self.script).reviewing = Some((host_tool, stall));
    }

    pub fn take_reviews(&self) -> Vec<ModelRequest> {
        std::mem::take(&mut lock(&self.script).reviews)
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.server.uri())
    }

    /// Begins a turn, whose first request is answered with `tool` if there is one.
    pub fn expect_turn(&self, tool: Option<ToolCall>) {
        let mut script = lock(&self.script);
        script.tool = tool;
        script.requests.clear();
    }

    pub fn take_requests(&self) -> Vec<ModelRequest> {
        std::mem::take(&mut lock(&self.script).requests)
    }
}

impl Script {
    fn answer(&mut self, request: &Request) -> ResponseTemplate {
        let (at_ms, body) = (now_ms(), js_json::parse::<Value>(&request.body).unwrap_or_default());
        let offers =
            |name: &str| body["tools"].as_array().into_iter().flatten().any(|tool| tool["function"]["name"] == name);
        if let Some((_, stall)) = self.reviewing.filter(|(host_tool, _)| !offers(host_tool)) {
            self.reviews.push(ModelRequest { at_ms, pieces: wire::pieces(&body), called_tool: false });
            return wire::chat_completion(&body, None, NOTHING_TO_KEEP, 0).set_delay(stall);
        }
        let of_conversation = body["tools"].as_array().is_some_and(|tools| tools.len() > 1);
        let tool = self.tool.take_if(|_| of_conversation);
        let replies = self.requests.iter().filter(|earlier| !earlier.called_tool).count() as u32;
        if of_conversation && replies <= MAX_CONTINUATIONS {
            self.requests.push(ModelRequest { at_ms, pieces: wire::pieces(&body), called_tool: tool.is_some() });
        }
        self.answers += 1;
        if of_conversation && replies > MAX_CONTINUATIONS {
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
