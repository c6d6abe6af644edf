//! The Runtime's `/v1` interface. Each route runs a command of the core, so states, faults and the journal apply to it.

use serde_json::{Value, json};

use super::Runtime;
use super::rpc::Response;
use super::v1_answers::{Problem, respond};
use super::v1_requests::{Route, translate};
use crate::answer::{self, Interface};
use crate::world::World;
use crate::{Call, Engine, Error, Request, State, Transport};

/// Answers one request. Every request but a health check is written to the journal, with its method, path and body.
pub fn answer(engine: &Engine, instance_id: &Value, http: &wiremock::Request) -> Result<Response, Error> {
    if http.method.as_str() == "GET" && http.url.path() == "/v1/health" {
        return Ok(health(&engine.world()?, instance_id));
    }
    engine.journalled(|world| {
        let mut request = Request {
            via: Runtime::VIA.into(),
            transport: Transport::Http,
            argv: Vec::new(),
            json: true,
            client_only: false,
        };
        let (mut call, response) = match admit(world, http) {
            Ok((route, argv)) => {
                request.argv = argv;
                let mut reply = answer::answer(world, &request, Interface::V1);
                let response = respond(&route, &reply, world);
                if response.status >= 400 {
                    reply.call.hits.clear();
                }
                (reply.call, response)
            }
            Err(problem) => (Call::arriving(&request), problem.response()),
        };
        call.argv = vec![http.method.to_string(), http.url.path().to_owned()];
        call.argv.extend(http.url.query().map(String::from));
        if !http.body.is_empty() {
            call.argv.push(String::from_utf8_lossy(&http.body).into_owned());
        }
        call.exit = i32::from(response.status >= 400);
        call.delay_ms = response.delay_ms;
        call.stdout.clone_from(&response.body);
        call.stderr.clear();
        (call, response)
    })
}

/// Whether the Runtime has its library open. Without that, it offers no capability.
pub fn has_library(world: &World) -> bool {
    !matches!(world.state, State::Locked | State::Unregistered | State::UnregisteredEarly | State::Off)
}

fn health(world: &World, instance_id: &Value) -> Response {
    let capabilities: &[&str] = if has_library(world) { &["openapi.v1"] } else { &[] };
    Response::json(&json!({"status": "ready", "instance_id": instance_id, "capabilities": capabilities}))
}

/// Checks the request's token and contents, and returns its route with the command that it runs.
fn admit(world: &World, http: &wiremock::Request) -> Result<(Route, Vec<String>), Problem> {
    let translated = translate(world, http);
    if let Err(problem @ (Problem::NoRoute | Problem::WrongMethod)) = translated {
        return Err(problem);
    }
    let header = http.headers.get("authorization").and_then(|value| value.to_str().ok());
    match header.and_then(|value| value.split_once(' ')) {
        Some((scheme, token))
            if scheme.eq_ignore_ascii_case("bearer") && world.home.token().as_deref() == Some(token) =>
        {
            translated
        }
        _ => Err(Problem::Unauthorized),
    }
}
