//! The engine's HTTP Runtime.
//!
//! Recall uses its `/v1` interface where that is offered. All else goes to `/api/rpc`, which runs command lines, because
//! `/v1` has no keyword search and does not tell whether memory is off or read-only.

use std::cell::OnceCell;
use std::net::SocketAddr;
use std::time::{Instant, SystemTime};
use std::{fs, io};

use serde_json::{Value, json};
use ureq::{Agent, Body, http};

use super::envelope::{Answer, NoAnswer, rows};
use crate::places::{Places, engine_setting};

/// The most hits that `/v1` returns.
const MAX_HITS: usize = 100;

pub struct Runtime {
    address: SocketAddr,
    /// The bearer token for `/v1`, if the Runtime offers that interface.
    token: Option<String>,
    /// The answer of `/api/health`, once it was needed. It is `None` if there was no such answer.
    identity: OnceCell<Option<Value>>,
}

impl Runtime {
    /// Returns the Runtime that answers at `url`, if there is one.
    ///
    /// Prompts are sent without encryption, so only a loopback address is accepted.
    pub fn reach(url: &str, places: &Places, deadline: Instant) -> Option<Self> {
        let address: SocketAddr = url.strip_prefix("http://")?.trim_end_matches('/').parse().ok()?;
        if !address.ip().is_loopback() {
            return None;
        }
        let mut token = bearer_token(places);
        if token.is_some() && !offers_v1(address, deadline) {
            token = None;
        }
        let runtime = Self { address, token, identity: OnceCell::new() };
        if runtime.token.is_some() || runtime.identity(deadline).is_some() { Some(runtime) } else { None }
    }

    fn identity(&self, deadline: Instant) -> Option<&Value> {
        let ask = || read(agent(deadline).get(format!("http://{}/api/health", self.address)).call()).ok();
        self.identity.get_or_init(|| ask().filter(|health| health["server"] == "respire")).as_ref()
    }

    /// Searches through `/v1`. Returns `None` if that interface is not offered, or refuses the token.
    pub fn recall(&self, query: &str, limit: usize, deadline: Instant) -> Option<Result<Value, NoAnswer>> {
        let post = agent(deadline)
            .post(format!("http://{}/v1/memories/recall", self.address))
            .header("authorization", format!("Bearer {}", self.token.as_ref()?))
            .content_type("application/json");
        match read(post.send(json!({"query": query, "top_k": limit.min(MAX_HITS)}).to_string())) {
            Ok(problem) if problem["code"] == "unauthorized" => None,
            answer => Some(answer),
        }
    }

    pub fn call(&self, arguments: &[&str], deadline: Instant) -> Answer {
        // The id is also the idempotency key, so no two calls may share one.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let id = format!("respire-adapter-{}-{}", std::process::id(), now.as_nanos());
        let mut request = json!({"v": 1, "id": id, "method": "cli.exec", "args": arguments});
        let identity = self.identity(deadline).ok_or(NoAnswer::Unreadable)?;
        // Newer Runtimes require a scope, and older ones have none.
        let scope = ["account_id", "instance_id", "generation"].map(|key| Some((key, identity.get(key)?.clone())));
        if let Some(scope) = scope.into_iter().collect::<Option<Value>>() {
            request["scope"] = scope;
        }
        let post = agent(deadline).post(format!("http://{}/api/rpc", self.address)).content_type("application/json");
        let mut reply = read(post.send(request.to_string()))?;
        match reply["code"].as_str() {
            None => serde_json::from_value(reply["envelope"].take()).map_err(|_| NoAnswer::Unreadable),
            // With these codes, the command may have run.
            Some("daemon_unavailable" | "request_in_progress" | "result_unknown") => Err(NoAnswer::Unreadable),
            Some(code) => Err(NoAnswer::NotStarted(io::Error::other(format!("the Runtime answered {code}")))),
        }
    }
}

/// Returns the token in the place where the engine's own program looks for it.
fn bearer_token(places: &Places) -> Option<String> {
    let token = match engine_setting("RPC_TOKEN") {
        Some(token) => token.to_str()?.to_owned(),
        None => fs::read_to_string(places.engine_data.as_ref()?.join("runtime/token")).ok()?,
    };
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}

fn offers_v1(address: SocketAddr, deadline: Instant) -> bool {
    let health = read(agent(deadline).get(format!("http://{address}/v1/health")).call());
    health.is_ok_and(|health| rows(&health["capabilities"]).any(|name| name == "openapi.v1"))
}

fn agent(deadline: Instant) -> Agent {
    let left = deadline.saturating_duration_since(Instant::now());
    Agent::config_builder()
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(left))
        .build()
        .into()
}

fn read(response: Result<http::Response<Body>, ureq::Error>) -> Result<Value, NoAnswer> {
    match response.and_then(|mut response| response.body_mut().read_to_vec()) {
        Ok(body) => serde_json::from_slice(&body).ok().filter(Value::is_object).ok_or(NoAnswer::Unreadable),
        Err(ureq::Error::Timeout(_)) => Err(NoAnswer::TimedOut),
        Err(_) => Err(NoAnswer::Unreadable),
    }
}
