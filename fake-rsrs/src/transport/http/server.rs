//! The HTTP server and its routes. Wiremock applies the delays, so a stalled call does not block other calls.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::rpc::{Response, Service};
use super::v1;
use crate::{Engine, Error, Generation, State};

/// The port on which a real Runtime listens.
pub const RUNTIME_PORT: u16 = 15169;
const MAX_BODY_BYTES: usize = 32 << 20;

/// An HTTP Runtime on loopback that uses an engine's state and journal. It serves until it is dropped.
pub struct Runtime {
    server: MockServer,
    service: Arc<Mutex<Service>>,
}

impl Runtime {
    /// The label of its calls in the journal.
    pub const VIA: &str = "runtime";

    /// Starts the Runtime on `port`. Port 0 picks a free port.
    pub fn start(engine: &Engine, port: u16) -> Result<Runtime, Error> {
        let failed = |source| Error::Listen { port, source };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let service = Arc::new(Mutex::new(Service::new(engine.clone(), address)));
        let watched = engine.clone();
        let shared = service.clone();
        let is_down = move |_: &Request| {
            watched.world().is_ok_and(|world| {
                matches!(world.state, State::Missing | State::RuntimeDown | State::RuntimeNotDownloaded)
            })
        };
        let down = Mock::given(is_down).respond_with_err(|_: &Request| io::Error::from(io::ErrorKind::ConnectionReset));
        let up = Mock::given(any()).respond_with(move |request: &Request| {
            let response = route(&mut lock(&shared), address, request);
            let Response { status, body, delay_ms } = response.unwrap_or_else(|error| Response::error(500, error));
            let is_problem = status >= 400 && request.url.path().starts_with("/v1/");
            ResponseTemplate::new(status)
                .set_body_raw(
                    body,
                    if is_problem { "application/problem+json" } else { "application/json; charset=utf-8" },
                )
                .set_delay(Duration::from_millis(delay_ms))
        });
        // The server runs on a thread of its own; this executor only sets it up.
        let server =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?.block_on(async {
                let server = MockServer::builder().listener(listener).disable_request_recording().start().await;
                server.register(down).await;
                server.register(up).await;
                server
            });
        Ok(Runtime { server, service })
    }

    pub fn port(&self) -> u16 {
        self.server.address().port()
    }

    /// Sets whether the Runtime refuses `agent-config` and commands without a scope, as newer releases do.
    pub fn set_strict(&self, strict: bool) {
        lock(&self.service).strict = strict;
    }
}

fn lock(service: &Mutex<Service>) -> MutexGuard<'_, Service> {
    service.lock().unwrap_or_else(PoisonError::into_inner)
}

fn route(service: &mut Service, address: SocketAddr, request: &Request) -> Result<Response, Error> {
    let header = |name: &str| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_own = |host: &&str| *host == address.to_string() || *host == format!("localhost:{}", address.port());
    let Some(host) = header("host").filter(is_own) else { return Ok(Response::error(403, "forbidden host")) };
    if header("origin").is_some_and(|origin| origin != format!("http://{host}")) {
        return Ok(Response::error(403, "forbidden origin"));
    }
    match (request.method.as_str(), request.url.path()) {
        ("GET", "/api/health") => Ok(Response::json(&service.health()?)),
        ("POST", "/api/rpc") if request.body.len() > MAX_BODY_BYTES => Ok(Response::error(413, "body too large")),
        ("POST", "/api/rpc") => match request.body_json() {
            Ok(call) => service.answer(&call),
            Err(cause) => Ok(Response::error(400, cause)),
        },
        (_, path) if path.starts_with("/v1/") && service.engine.world()?.generation == Generation::Second => {
            v1::answer(&service.engine, &service.scope["instance_id"], request)
        }
        _ => Ok(Response::error(404, "unknown runtime endpoint")),
    }
}
