//! The HTTP server, and the settings that tell a plugin where it is. Wiremock applies delays, so a slow response does
//! not block other calls.

use std::collections::BTreeMap;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fake_rsrs::{Fault, Schedule, State};
use serde_json::json;
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::service::USER_KEY;
use super::{Response, Service};
use crate::engine::{Engine, EngineError};
use crate::model::EngineCall;
use crate::os::lock;
use crate::sandbox::Sandbox;
use crate::scenario::{EngineChange, Scenario};

/// The port of a real server, which plugins use by default.
pub const PORT: u16 = 1933;
pub const URL_VARIABLE: &str = "OPENVIKING_URL";

pub struct OpenViking {
    server: MockServer,
    service: Arc<Mutex<Service>>,
}

impl OpenViking {
    /// Starts the server. The real server's port is used only in a private network.
    pub fn start(
        sandbox: &Sandbox,
        scenario: &Scenario,
        seed: u64,
        private_network: bool,
    ) -> Result<Self, EngineError> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, if private_network { PORT } else { 0 }))?;
        let service = Arc::new(Mutex::new(Service::new(scenario, seed)?));
        let service_for_state = service.clone();
        let service_for_answers = service.clone();
        let is_down = move |_: &Request| matches!(lock(&service_for_state).state, State::Missing | State::RuntimeDown);
        let down = Mock::given(is_down).respond_with_err(|_: &Request| io::Error::from(io::ErrorKind::ConnectionReset));
        let up = Mock::given(any()).respond_with(move |request: &Request| {
            let Response { status, body, content_type, delay_ms } = lock(&service_for_answers).answer(request);
            ResponseTemplate::new(status).set_body_raw(body, content_type).set_delay(Duration::from_millis(delay_ms))
        });
        // The server runs on a thread of its own; this executor only sets it up.
        let server = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let server = MockServer::builder().listener(listener).disable_request_recording().start().await;
            server.register(down).await;
            server.register(up).await;
            server
        });
        let mut engine = Self { server, service };
        engine.move_to(sandbox)?;
        Ok(engine)
    }
}

impl Engine for OpenViking {
    fn change(&mut self, change: &EngineChange, faults: &[Fault]) -> Result<(), EngineError> {
        let mut service = lock(&self.service);
        service.state = change.state.unwrap_or(service.state);
        service.faults = Schedule::new(faults.to_vec())?;
        Ok(())
    }

    /// Writes the client's config file in the new HOME. Plugins need the file on hosts that filter their environment.
    fn move_to(&mut self, sandbox: &Sandbox) -> Result<(), EngineError> {
        lock(&self.service).forget_created_users();
        let config = json!({"url": self.server.uri(), "api_key": USER_KEY});
        Ok(sandbox.write(&sandbox.home.join(".openviking/ovcli.conf"), &config.to_string())?)
    }

    fn env(&self) -> BTreeMap<String, String> {
        let urls = [URL_VARIABLE, "OV_ENDPOINT"].map(|name| (name.to_owned(), self.server.uri()));
        let keys = ["OPENVIKING_API_KEY", "OV_API_KEY"].map(|name| (name.to_owned(), USER_KEY.to_owned()));
        urls.into_iter().chain(keys).collect()
    }

    fn new_calls(&mut self) -> Result<Vec<EngineCall>, EngineError> {
        Ok(std::mem::take(&mut lock(&self.service).journal))
    }
}
