//! The handling of one request: authentication, injected faults, routing and the journal of calls.

use std::collections::BTreeMap;

use fake_rsrs::{Operation, Schedule, State};
use serde_json::{Value, json};
use wiremock::Request;

use super::reply::{Answer, required};
use super::user_data::{File, RequestContext, UserData};
use super::{Response, faults, mcp};
use crate::engine::EngineError;
use crate::model::EngineCall;
use crate::os::now_ms;
use crate::scenario::{Markers, Scenario};
use crate::text::{clip, name_of};

const ACCOUNT: &str = "acme";
/// The first of the three parts of an API key. It is the account name in base64, which plugins decode.
const KEY_START: &str = "YWNtZQ";
pub const ADMIN_KEY: &str = "YWNtZQ.YWRtaW4.c2VjcmV0";
pub const USER_KEY: &str = "YWNtZQ.dGVzdGVy.c2VjcmV0";
const ADMIN: &str = "admin";

/// The state of the fake server.
pub struct Service {
    pub(super) state: State,
    pub(super) faults: Schedule,
    pub(super) journal: Vec<EngineCall>,
    /// The user name for each API key.
    users: BTreeMap<String, String>,
    user_data: BTreeMap<String, UserData>,
    /// The data that every user starts with, which holds the scenario's memories.
    seeded: UserData,
    corrupt_marker: String,
}

pub(super) fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers.get(name)?.to_str().ok()
}

impl Service {
    pub fn new(scenario: &Scenario, seed: u64) -> Result<Self, EngineError> {
        let markers = Markers::new(seed);
        let files = scenario.memories.iter().map(|(name, memory)| {
            let marked = markers.memory(name, memory);
            let path = if memory.profile { "profile".to_owned() } else { format!("events/{}", marked.id) };
            let text = format!("{}\n{}", marked.title, marked.body);
            (format!("memories/{path}.md"), File { text, score: marked.score, id: Some(marked.id) })
        });
        Ok(Self {
            state: State::Ready,
            faults: Schedule::new(Vec::new())?,
            journal: Vec::new(),
            users: [(ADMIN_KEY, ADMIN), (USER_KEY, "tester")].map(|(key, user)| (key.into(), user.into())).into(),
            user_data: BTreeMap::new(),
            seeded: UserData { files: files.collect(), ..UserData::default() },
            corrupt_marker: markers.debris(),
        })
    }

    /// Removes the users that a plugin created. A fresh installation no longer has their keys, so it must be able to
    /// create them again.
    pub(super) fn forget_created_users(&mut self) {
        self.users.retain(|key, _| [ADMIN_KEY, USER_KEY].contains(&key.as_str()));
    }

    /// Handles a request and records it in the journal.
    pub fn answer(&mut self, request: &Request) -> Response {
        let path = request.url.path();
        let segments: Vec<String> =
            path.strip_prefix("/api/v1").unwrap_or(path).split('/').skip(1).map(decoded).collect();
        let route: Vec<&str> = segments.iter().map(String::as_str).collect();
        let body = match request.body[..] {
            [] => Some(request.url.query_pairs().collect()),
            _ => request.body_json::<Value>().ok(),
        };
        let sent = body.as_ref().unwrap_or(&Value::Null);
        let texts = [&sent["query"], &sent["params"]["arguments"]["query"], &sent["content"]];
        let mut call = EngineCall {
            text: texts.into_iter().find_map(Value::as_str).unwrap_or_default().to_owned(),
            via: "http".to_owned(),
            request: vec![request.method.to_string(), path.to_owned(), sent.to_string()],
            ..EngineCall::arriving(operation(&route, sent), now_ms())
        };
        let mut due = self.faults.advance(call.operation);
        let response = faults::failure_before_call(self.state, call.operation, &mut due, &self.corrupt_marker)
            .unwrap_or_else(|| {
                let response = self.route(request, &route, body.as_ref(), &mut call).unwrap_or_else(|refusal| refusal);
                faults::apply_after_call(response, &mut due, &self.corrupt_marker)
            });
        self.journal.push(EngineCall {
            operation: if response.status == 400 { Operation::Usage } else { call.operation },
            delay_ms: response.delay_ms,
            fault: due.fired.map(name_of),
            exit: if response.status < 300 { 0 } else { response.status.into() },
            answer: clip(&response.body, 4000),
            ..call
        });
        response
    }

    /// Returns the user that the API key belongs to. Like the real server, it ignores the identity headers.
    fn user(&self, request: &Request) -> Result<String, &'static str> {
        let key = header(request, "x-api-key").or_else(|| header(request, "authorization")?.strip_prefix("Bearer "));
        let user = self.users.get(key.ok_or("Missing API Key when resolving identity.")?);
        match user {
            Some(user) if !faults::rejects_keys(self.state) => Ok(user.clone()),
            _ => Err("Invalid API Key"),
        }
    }

    fn route(&mut self, request: &Request, route: &[&str], body: Option<&Value>, call: &mut EngineCall) -> Answer {
        let method = request.method.as_str();
        let is_api = request.url.path().starts_with("/api/v1/");
        let user = match (self.user(request), route) {
            (user, ["health"]) if !is_api => return Ok(health(user.ok())),
            _ if is_api == (route == ["mcp"]) => return Err(Response::bare_not_found("Not Found")),
            (Err(why), ["mcp"]) => return Err(mcp::refusal(401, -32001, why)),
            (user, _) => user.map_err(|why| Response::error(401, "UNAUTHENTICATED", why))?,
        };
        if header(request, "x-openviking-actor-peer").is_some_and(|peer| peer.contains('/')) {
            return Err(Response::error(400, "INVALID_ARGUMENT", "actor_peer_id must not contain path separators."));
        }
        let body = body.ok_or_else(|| Response::invalid("1", "json_invalid", "JSON decode error"))?;
        if let ("POST", ["admin", "accounts", ACCOUNT, "users"]) = (method, route) {
            return self.create_user(&user, body);
        }
        let data = self.user_data.entry(user.clone()).or_insert_with(|| self.seeded.clone());
        let mut context = RequestContext { user: &user, data, body, call, hides_seeded: self.state == State::Empty };
        match (method, route) {
            ("GET", ["system", "status"]) => Ok(Response::padded(json!({"initialized": true, "user": user}))),
            ("GET", ["fs", "ls"]) => context.list(),
            ("GET", ["content", "read"]) => context.read(),
            ("POST", ["content", "write"]) => context.write(),
            ("POST", ["resources"]) => context.add_resource(),
            ("POST", ["search", "find"]) => context.find(),
            ("POST", ["search", "search"]) => context.search(),
            ("POST", ["search", "recall"]) => context.recall(),
            ("POST", ["sessions"]) => context.create_session(),
            ("GET", ["sessions", id]) => context.describe_session(id),
            ("GET", ["sessions", id, "context"]) => context.session_context(id),
            ("POST", ["sessions", id, "messages"]) => context.add_message(id),
            ("POST", ["sessions", id, "messages", "batch"]) => context.add_batch(id),
            ("POST", ["sessions", id, "commit"]) => context.commit(id),
            ("GET", ["tasks", id]) => {
                Ok(Response::padded(json!({"task_id": id, "task_type": "session_commit", "status": "pending"})))
            }
            ("POST", ["mcp"]) => context.mcp(request),
            _ => Err(Response::bare_not_found("Not Found")),
        }
    }

    /// Creates a user and returns the new key. A second request for the same user gets a 409 without the key.
    fn create_user(&mut self, caller: &str, body: &Value) -> Answer {
        if caller != ADMIN {
            return Err(Response::error(403, "PERMISSION_DENIED", "Requires role: root, admin"));
        }
        let user = required(body, "user_id")?;
        if user.is_empty() || !user.chars().all(|c| c.is_ascii_alphanumeric() || "_.@-".contains(c)) {
            return Err(Response::error(400, "INVALID_ARGUMENT", "user_id has characters that are not allowed"));
        }
        if self.users.values().any(|known| known == user) {
            return Err(Response::exists("User", user));
        }
        let key = format!("{KEY_START}.dXNlcg.{:08}", self.users.len());
        self.users.insert(key.clone(), user.to_owned());
        Ok(Response::padded(json!({"account_id": ACCOUNT, "user_id": user, "user_key": key})))
    }
}

fn health(user: Option<String>) -> Response {
    let mut body = json!({"status": "ok", "healthy": true, "version": "0.4.16", "auth_mode": "api_key"});
    if let Some(user) = user {
        let role = if user == ADMIN { ADMIN } else { "user" };
        body["account_id"] = ACCOUNT.into();
        body["user_id"] = user.into();
        body["role"] = role.into();
    }
    Response::json(200, &body)
}

fn decoded(segment: &str) -> String {
    let escaped = segment.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
    url::form_urlencoded::parse(escaped.as_bytes()).map(|(text, _)| text).collect()
}

fn operation(route: &[&str], body: &Value) -> Operation {
    match route {
        ["health"] | ["system", "status"] => Operation::Status,
        ["search", _] => Operation::Recall,
        ["mcp"] if matches!(body["params"]["name"].as_str(), Some("find" | "search")) => Operation::Recall,
        ["fs", "ls"] => Operation::List,
        ["content", "read"] => Operation::Show,
        ["content", "write"] => Operation::Store,
        ["sessions", _, "messages", ..] => Operation::Capture,
        ["sessions", _, "commit"] => Operation::Commit,
        _ => Operation::Other,
    }
}
