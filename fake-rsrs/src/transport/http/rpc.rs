//! The Runtime's health and RPC endpoints. They check a request and wrap the core's answer as the Runtime's reply.

use std::net::SocketAddr;
use std::time::{Duration, Instant, SystemTime};

use serde::Deserialize;
use serde_json::{Value, json};

use super::Runtime;
use super::receipts::{Receipt, Receipts};
use crate::envelope::{Envelope, Status};
use crate::{Call, Engine, Error, FaultKind, Operation, Reply, Request, State, Transport, ids};

const HOST_COMMANDS: [&str; 6] = ["inject", "config", "keygen", "login", "register", "mcp"];

/// The state of a running Runtime.
pub struct Service {
    pub strict: bool,
    pub engine: Engine,
    url: String,
    pub scope: Value,
    receipts: Receipts,
}

/// The body of a request to `/api/rpc`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rpc {
    v: u64,
    id: String,
    method: String,
    #[serde(default)]
    args: Vec<String>,
    scope: Option<Value>,
    operation_id: Option<String>,
    idempotency_key: Option<String>,
    queue_wait_ms: Option<u64>,
    #[serde(rename = "parent_operation_id")]
    _parent: Option<String>,
    #[serde(rename = "lifecycle")]
    _lifecycle: Option<Value>,
}

pub struct Response {
    pub status: u16,
    pub body: String,
    pub delay_ms: u64,
}

impl Response {
    pub fn json(body: &Value) -> Response {
        Response { status: 200, body: body.to_string(), delay_ms: 0 }
    }

    pub fn error(status: u16, error: impl ToString) -> Response {
        Response { status, ..Response::json(&json!({"error": error.to_string()})) }
    }
}

impl Service {
    pub fn new(engine: Engine, address: SocketAddr) -> Service {
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
        let scope = json!({"account_id": "ab".repeat(32), "instance_id": ids::uuid(started, 0, 4), "generation": 1});
        Service { strict: false, engine, url: format!("http://{address}"), scope, receipts: Receipts::default() }
    }

    pub fn health(&self) -> Result<Value, Error> {
        let world = self.engine.world()?;
        let version = world.generation.version();
        let locked = matches!(world.state, State::Locked | State::Unregistered);
        Ok(json!({
            "server": "respire", "v": 1, "protocol_range": {"minimum": 1, "maximum": 1}, "bin": version,
            "runtime_version": version, "pid": std::process::id(), "url": self.url,
            "data_dir": world.home.data_dir(), "account_id": self.scope["account_id"],
            "instance_id": self.scope["instance_id"], "generation": self.scope["generation"], "state": "ready",
            "store_ready": !locked, "startup_complete": true,
            "credential_state": if locked { "required" } else { "ready" },
        }))
    }

    /// Answers one request. A request that does not reach the core is still written to the journal.
    pub fn answer(&mut self, rpc: &Rpc) -> Result<Response, Error> {
        let request = Request {
            via: Runtime::VIA.into(),
            transport: Transport::Http,
            argv: rpc.args.clone(),
            json: true,
            client_only: false,
        };
        let operation_id = rpc.operation_id.as_ref().unwrap_or(&rpc.id);
        let key = rpc.idempotency_key.as_ref().unwrap_or(operation_id);
        let command = rpc.args.iter().find(|arg| !arg.starts_with('-')).map_or("", String::as_str);
        let direct_reply = match (self.refusal(rpc), rpc.method.as_str(), self.receipts.repeat(key, &rpc.args)) {
            (Some(code), ..) | (None, "cli.exec", Some(Err(code))) => {
                rpc.refuse(code, &code.replace('_', " "), self.version()?)
            }
            (None, "runtime.status", _) => self.reply(rpc, &Envelope::ok(&rpc.method, self.health()?))?,
            (None, "runtime.result", _) => {
                let summary = self.receipts.result(command, &self.scope);
                self.reply(rpc, &Envelope::ok(&rpc.method, summary))?
            }
            (None, _, Some(Ok(stored))) => {
                let mut stored = stored.clone();
                stored["id"] = json!(rpc.id);
                stored
            }
            _ if rpc.args.iter().take_while(|arg| *arg != "--").any(|arg| arg == "--client-only") => {
                self.reply(rpc, &Envelope::invalid_input("unexpected argument '--client-only' found"))?
            }
            _ if HOST_COMMANDS.contains(&command) || (self.strict && command == "agent-config") => {
                let envelope = Envelope::new("host-command", Status::Fail, json!({}))
                    .error(format!("{command} is host-managed; run it in the host's own terminal"))
                    .details(json!({"error_type": "host_boundary"}));
                self.wrap(rpc, 2, &envelope.to_json())?
            }
            _ => {
                let (response, reply) = self.deliver(rpc, &self.engine.answer(&request)?)?;
                self.receipts.keep(Receipt {
                    request_id: rpc.id.clone(),
                    operation_id: operation_id.clone(),
                    key: key.clone(),
                    args: rpc.args.clone(),
                    done_at: Instant::now() + Duration::from_millis(response.delay_ms),
                    reply,
                });
                return Ok(response);
            }
        };
        let exit = direct_reply["exit"].as_i64().unwrap_or(1) as i32;
        let stdout = direct_reply.to_string();
        self.engine.record(&Call { operation: Operation::Other, exit, stdout, ..Call::arriving(&request) })?;
        Ok(Response::json(&direct_reply))
    }

    /// Returns the error code for a request that is rejected before its command is looked at.
    fn refusal(&self, rpc: &Rpc) -> Option<&'static str> {
        let invalid = |id: &String| !(1..=256).contains(&id.len()) || id.contains(char::is_whitespace);
        let known = ["cli.exec", "runtime.result", "runtime.status"].contains(&rpc.method.as_str());
        let needs_scope = self.strict || rpc.operation_id.is_some() || rpc.idempotency_key.is_some();
        let refusals = [
            (rpc.v != 1 || !known, "protocol_version_mismatch"),
            (invalid(&rpc.id), "invalid_request_id"),
            (rpc.operation_id.as_ref().is_some_and(invalid), "invalid_operation_id"),
            (rpc.idempotency_key.as_ref().is_some_and(invalid), "invalid_idempotency_key"),
            (rpc.scope.is_none() && needs_scope && rpc.method != "runtime.status", "scope_required"),
            (rpc.scope.as_ref().is_some_and(|scope| *scope != self.scope), "scope_mismatch"),
        ];
        refusals.into_iter().find(|(applies, _)| *applies).map(|(_, code)| code)
    }

    /// Returns the response to a command that reached the core, and the reply to keep for a repeated request.
    fn deliver(
        &self,
        rpc: &Rpc,
        Reply { call, envelope, unanswered, .. }: &Reply,
    ) -> Result<(Response, Option<Value>), Error> {
        let mut delay_ms = call.delay_ms;
        let reply = match (envelope, call.fault) {
            (_, Some(FaultKind::Crash | FaultKind::Hang | FaultKind::OutcomeUnknown)) => {
                return Ok((Response { delay_ms, ..Response::error(503, "runtime reply unavailable") }, None));
            }
            (None, Some(_)) => return Ok((Response { status: 200, body: call.stdout.clone(), delay_ms }, None)),
            (None, None) => self.wrap(rpc, call.exit.max(1), &Envelope::invalid_input(&call.stdout).to_json())?,
            (Some(envelope), _) if *unanswered => {
                let busy = self.engine.world()?.state == State::Busy;
                if busy && let Some(wait_ms) = rpc.queue_wait_ms {
                    delay_ms = delay_ms.min(wait_ms);
                }
                let code = if busy { "daemon_unavailable" } else { "runtime_locked" };
                rpc.refuse(code, envelope["errors"][0].as_str().unwrap_or_default(), self.version()?)
            }
            (Some(envelope), _) => self.wrap(rpc, call.exit, envelope)?,
        };
        let mut banner = "";
        if call.fault == Some(FaultKind::Banner) {
            banner = call.stdout.split('{').next().unwrap_or_default();
        }
        Ok((Response { status: 200, body: format!("{banner}{reply}"), delay_ms }, Some(reply)))
    }

    fn version(&self) -> Result<&'static str, Error> {
        Ok(self.engine.world()?.generation.version())
    }

    fn reply(&self, rpc: &Rpc, envelope: &Envelope) -> Result<Value, Error> {
        self.wrap(rpc, envelope.exit(), &envelope.to_json())
    }

    /// Wraps an envelope in the Runtime's reply.
    fn wrap(&self, rpc: &Rpc, exit: i32, envelope: &Value) -> Result<Value, Error> {
        let mut reply = rpc.base_reply(exit, self.version()?);
        reply["envelope"] = envelope.clone();
        reply["web_url"] = json!(self.url);
        reply["data_dir"] = json!(self.engine.world()?.home.data_dir());
        Ok(reply)
    }
}

impl Rpc {
    fn refuse(&self, code: &str, error: &str, version: &str) -> Value {
        let mut reply = self.base_reply(1, version);
        reply["code"] = json!(code);
        reply["error"] = json!(error);
        reply
    }

    /// Returns the fields that every reply to this request has.
    fn base_reply(&self, exit: i32, version: &str) -> Value {
        let mut reply = json!({
            "v": 1, "id": self.id, "ok": exit == 0, "exit": exit, "bin": version, "envelope": null,
            "error": null, "code": null, "web_url": null, "pid": std::process::id(), "data_dir": null,
        });
        let sent = [
            ("scope", json!(self.scope)),
            ("operation_id", json!(self.operation_id)),
            ("idempotency_key", json!(self.idempotency_key)),
        ];
        for (key, value) in sent {
            if !value.is_null() {
                reply[key] = value;
            }
        }
        reply
    }
}
