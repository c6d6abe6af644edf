//! The `/v1` interface of the HTTP Runtime.

use fake_rsrs::{FaultKind, Generation, Operation, Runtime, State};
use serde_json::{Value, json};

use crate::support::{CANARY, Fake, MARKER, always};

struct Client {
    fake: Fake,
    runtime: Runtime,
    token: String,
}

impl Client {
    fn new() -> Client {
        let fake = Fake::ready();
        let token = std::fs::read_to_string(fake.home.join(".rsrs/runtime/token")).unwrap();
        Client { runtime: Runtime::start(&fake.engine, 0).unwrap(), fake, token }
    }

    /// Returns the status and the body. A body that is not JSON comes as a string.
    fn send(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("http://127.0.0.1:{}/v1/{path}", self.runtime.port()))
            .header("authorization", format!("Bearer {}", self.token));
        let sent = if body.is_null() {
            agent.run(request.body(()).unwrap())
        } else {
            agent.run(request.body(body.to_string()).unwrap())
        };
        let mut response = sent.unwrap();
        let text = response.body_mut().read_to_string().unwrap();
        (response.status().as_u16(), serde_json::from_str(&text).unwrap_or(Value::String(text)))
    }

    fn get(&self, path: &str) -> (u16, Value) {
        self.send("GET", path, Value::Null)
    }

    fn store(&self, content: &str) -> (u16, Value) {
        self.send("POST", "memories", json!({"content": content}))
    }
}

#[test]
fn a_memory_is_stored_recalled_changed_and_deleted() {
    let client = Client::new();
    let (status, memory) = client.store("--roots");
    let call = client.fake.last_call();
    assert_eq!((status, call.operation, call.important, call.force), (201, Operation::Store, true, false));
    assert_eq!((call.text.as_deref(), call.committed.as_deref()), (Some("--roots"), memory["id"].as_str()));

    let (_, found) = client.send("POST", "memories/recall", json!({"query": "canary"}));
    assert_eq!(found["hits"][0]["memory"]["id"], CANARY);
    assert_eq!(client.fake.last_call().hits, [CANARY]);
    assert_eq!(client.get("memories?limit=1").1["next_cursor"], "1");

    let path = format!("memories/{CANARY}");
    assert_eq!(client.send("PATCH", &path, json!({"title": "- new"})).1["title"], "- new");
    assert_eq!(client.send("DELETE", &path, Value::Null).0, 204);
    assert_eq!(client.get(&path).1["code"], "memory_not_found");
}

#[test]
fn a_duplicate_is_stored_without_a_check() {
    assert_eq!(Client::new().store("Lighthouse deploys go through the canary pool first").0, 201);
}

#[test]
fn only_the_health_check_needs_no_token() {
    let mut client = Client::new();
    client.token = "other".into();
    assert_eq!(client.get("health").1["capabilities"], json!(["openapi.v1"]));
    assert_eq!(client.store("tea").0, 401);
    assert_eq!(client.fake.last_call().operation, Operation::Usage);
}

#[test]
fn bad_requests_get_a_problem_code() {
    let client = Client::new();
    assert_eq!(client.store(" ").1["code"], "invalid_request");
    assert_eq!(client.send("POST", "memories/recall", json!({"query": "a", "top_k": 0})).0, 400);
    assert_eq!(client.get("memories?q=canary").0, 400);
    assert_eq!(client.get("memories/3f9a1c42").0, 404);
    assert_eq!(client.get("search").1["code"], "route_not_found");
}

#[test]
fn states_and_faults_apply() {
    let client = Client::new();
    for (state, status) in [(State::ReadOnly, 403), (State::Locked, 503), (State::Off, 503), (State::SignedOut, 201)] {
        client.fake.engine.set_state(state).unwrap();
        assert_eq!(client.store("tea").0, status, "{state:?}");
    }
    for (kind, status, is_written) in [
        (FaultKind::OutcomeUnknown, 409, true),
        (FaultKind::Crash, 503, false),
        (FaultKind::Junk, 200, false),
        (FaultKind::WrongTypes, 201, true),
    ] {
        client.fake.engine.set_faults(vec![always(kind)]).unwrap();
        let answer = client.store("tea");
        assert_eq!((answer.0, client.fake.last_call().committed.is_some()), (status, is_written), "{kind:?}");
        assert_eq!(answer.1.to_string().contains(MARKER), status < 400, "{kind:?}");
    }
}

#[test]
fn the_first_generation_has_no_such_interface() {
    let client = Client::new();
    client.fake.engine.set_generation(Generation::First).unwrap();
    assert_eq!(client.get("health").0, 404);
}
