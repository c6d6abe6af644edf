//! The HTTP Runtime.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use fake_rsrs::{FaultKind, Operation, Runtime, State, Transport};
use serde_json::{Value, json};

use crate::support::{CANARY, Fake, MARKER, PROGRAM, RECALL, STORE, on};

struct Served {
    fake: Fake,
    runtime: Runtime,
}

impl Served {
    fn new() -> Served {
        let fake = Fake::ready();
        Served { runtime: Runtime::start(&fake.engine, 0).unwrap(), fake }
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.runtime.port())
    }

    fn post(&self, body: &Value, timeout: Duration) -> Result<(u16, String), ureq::Error> {
        let mut response = agent(timeout).post(self.url("/api/rpc")).send(body.to_string())?;
        Ok((response.status().as_u16(), response.body_mut().read_to_string()?))
    }

    fn rpc(&self, body: &Value) -> Value {
        let (status, text) = self.post(body, TIMEOUT).unwrap();
        assert_eq!(status, 200, "{text}");
        serde_json::from_str(&text).unwrap()
    }

    fn scope(&self) -> Value {
        let text = agent(TIMEOUT).get(self.url("/api/health")).call().unwrap().body_mut().read_to_string().unwrap();
        let health: Value = serde_json::from_str(&text).unwrap();
        ["account_id", "instance_id", "generation"].map(|key| (key, health[key].clone())).into_iter().collect()
    }

    fn writes(&self) -> usize {
        self.fake.engine.journal().unwrap().iter().filter(|call| call.committed.is_some()).count()
    }
}

const TIMEOUT: Duration = Duration::from_secs(60);

fn agent(timeout: Duration) -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(timeout)).build().into()
}

fn exec(id: &str, args: &[&str], more: Value) -> Value {
    let mut body = json!({"v": 1, "id": id, "method": "cli.exec", "args": args});
    for (key, value) in more.as_object().unwrap() {
        body[key] = value.clone();
    }
    body
}

#[test]
fn the_program_serves_it_at_the_address_that_it_prints() {
    let fake = Fake::ready();
    let mut command = Command::new(PROGRAM);
    command.arg("runtime").arg(fake.home.with_file_name("engine")).stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let address = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let answer = agent(TIMEOUT).post(format!("{address}/api/rpc")).send(exec("1", RECALL, json!({})).to_string());
    let text = answer.and_then(|mut answer| answer.body_mut().read_to_string());
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(text.unwrap().contains(CANARY));
    assert_eq!(fake.last_call().transport, Transport::Http);
}

#[test]
fn it_shares_state_and_journal_with_the_command_line() {
    let served = Served::new();
    let reply = served.rpc(&exec("r", RECALL, json!({"scope": served.scope()})));
    assert_eq!((&reply["ok"], &reply["scope"]), (&json!(true), &served.scope()));
    assert_eq!(reply["envelope"]["details"][0]["id"], CANARY);
    served.fake.run(STORE);
    let pending = served.rpc(&exec("w", STORE, json!({})));
    assert_eq!(json!([pending["ok"], pending["exit"], pending["envelope"]["status"]]), json!([false, 2, "pending"]));
    let transports: Vec<_> = served.fake.engine.journal().unwrap().iter().map(|call| call.transport).collect();
    assert_eq!(transports, [Transport::Http, Transport::Cli, Transport::Http]);
}

#[test]
fn a_refused_request_does_not_run() {
    let served = Served::new();
    let code = |more| served.rpc(&exec("r", STORE, more))["code"].clone();
    assert_eq!(code(json!({"v": 2})), "protocol_version_mismatch");
    assert_eq!(code(json!({"method": "other"})), "protocol_version_mismatch");
    assert_eq!(code(json!({"id": "a b"})), "invalid_request_id");
    assert_eq!(code(json!({"operation_id": "o"})), "scope_required");
    assert_eq!(code(json!({"scope": {"generation": 0}})), "scope_mismatch");
    assert_eq!(served.post(&exec("r", STORE, json!({"extra": 1})), TIMEOUT).unwrap().0, 400);
    let foreign = agent(TIMEOUT).get(served.url("/api/health")).header("origin", "http://localhost:1").call();
    assert_eq!(foreign.unwrap().status(), 403);
    assert_eq!(agent(TIMEOUT).get(served.url("/other")).call().unwrap().status(), 404);
    assert_eq!(served.rpc(&exec("i", &["inject", "--all"], json!({})))["envelope"]["command"], "host-command");
    served.runtime.set_strict(true);
    assert_eq!(code(json!({})), "scope_required");
    served.fake.engine.set_state(State::Locked).unwrap();
    assert_eq!(code(json!({"scope": served.scope()})), "runtime_locked");
    served.fake.engine.set_state(State::Busy).unwrap();
    assert_eq!(code(json!({"id": "b", "scope": served.scope(), "queue_wait_ms": 1})), "daemon_unavailable");
    served.fake.engine.set_state(State::Missing).unwrap();
    assert!(served.post(&exec("m", STORE, json!({})), TIMEOUT).is_err());
    assert_eq!(served.writes(), 0);
}

#[test]
fn a_key_runs_once_and_its_reply_can_be_asked_for() {
    let served = Served::new();
    let keyed = json!({"scope": served.scope(), "operation_id": "o"});
    let first = served.rpc(&exec("1", STORE, keyed.clone()));
    assert_eq!(served.rpc(&exec("2", STORE, keyed.clone()))["envelope"], first["envelope"]);
    assert_eq!(served.rpc(&exec("3", RECALL, keyed))["code"], "idempotency_conflict");
    let result = served.rpc(&exec("4", &["o"], json!({"method": "runtime.result", "scope": served.scope()})));
    assert_eq!((&result["envelope"]["summary"]["response"], served.writes()), (&first, 1));
}

#[test]
fn a_stalled_write_commits_and_holds_up_no_other_call() {
    let served = Served::new();
    served.fake.engine.set_faults(vec![on(Operation::Store, FaultKind::CommitThenHang)]).unwrap();
    // The first attempt to arrive stalls, and the next one gets `request_in_progress`.
    let write = exec("w", STORE, json!({}));
    let (_, text) = (0..600).find_map(|_| served.post(&write, Duration::from_millis(100)).ok()).unwrap();
    assert!(text.contains("request_in_progress"), "{text}");
    assert_eq!((&served.rpc(&exec("r", RECALL, json!({})))["ok"], served.writes()), (&json!(true), 1));
}

#[test]
fn faults_arrive_as_a_server_would_show_them() {
    let served = Served::new();
    for (kind, status, has_marker) in
        [(FaultKind::Crash, 503, false), (FaultKind::Junk, 200, true), (FaultKind::Banner, 200, true)]
    {
        served.fake.engine.set_faults(vec![on(Operation::Recall, kind)]).unwrap();
        let (got, text) = served.post(&exec(&format!("{kind:?}"), RECALL, json!({})), TIMEOUT).unwrap();
        assert_eq!((got, text.contains(MARKER)), (status, has_marker), "{kind:?}");
    }
}
