//! The engine's HTTP Runtime, which runs the same command lines.

use std::io;
use std::net::SocketAddr;
use std::time::{Instant, SystemTime};

use serde_json::{Value, json};
use ureq::{Agent, Body, http};

use super::envelope::{Answer, NoAnswer};

pub struct Runtime {
    address: SocketAddr,
    /// The scope to send with each command. Newer Runtimes require it, and older ones have none.
    scope: Option<Value>,
}

impl Runtime {
    /// Returns the Runtime that answers at `url`, if there is one.
    ///
    /// Prompts are sent without encryption, so only a loopback address is accepted.
    pub fn reach(url: &str, deadline: Instant) -> Option<Self> {
        let address: SocketAddr = url.strip_prefix("http://")?.trim_end_matches('/').parse().ok()?;
        if !address.ip().is_loopback() {
            return None;
        }
        let health = read(agent(deadline).get(format!("http://{address}/api/health")).call()).ok()?;
        if health["server"] != "respire" {
            return None;
        }
        let scope = ["account_id", "instance_id", "generation"].map(|key| Some((key, health.get(key)?.clone())));
        Some(Self { address, scope: scope.into_iter().collect() })
    }

    pub fn call(&self, arguments: &[&str], deadline: Instant) -> Answer {
        // The id is also the idempotency key, so no two calls may share one.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let id = format!("respire-adapter-{}-{}", std::process::id(), now.as_nanos());
        let mut request = json!({"v": 1, "id": id, "method": "cli.exec", "args": arguments});
        if let Some(scope) = &self.scope {
            request["scope"] = scope.clone();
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

fn agent(deadline: Instant) -> Agent {
    let left = deadline.saturating_duration_since(Instant::now());
    Agent::config_builder().proxy(None).max_redirects(0).timeout_global(Some(left)).build().into()
}

fn read(response: Result<http::Response<Body>, ureq::Error>) -> Result<Value, NoAnswer> {
    match response.and_then(|mut response| response.body_mut().read_to_vec()) {
        Ok(body) => serde_json::from_slice(&body).ok().filter(Value::is_object).ok_or(NoAnswer::Unreadable),
        Err(ureq::Error::Timeout(_)) => Err(NoAnswer::TimedOut),
        Err(_) => Err(NoAnswer::Unreadable),
    }
}
