//! The script of a described host, as something that answers questions. No code of the plugin runs in this process.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::message::{Order, Report};
use super::process::{DriverEvent, DriverProcess, ScriptOrigin};
use crate::host::{DescribedHost, Launch, Unknowns};
use crate::model::Ending;
use crate::play::PlayError;
use crate::sandbox::Sandbox;
use crate::text::with_nearest;

/// The longest wait for one answer.
const ANSWER_TIME: Duration = Duration::from_secs(20);

pub struct Script {
    process: DriverProcess,
}

impl Script {
    pub fn start(host: &DescribedHost, sandbox: &Sandbox, unknowns: Arc<Unknowns>) -> Result<Self, PlayError> {
        let (folder, argv) = host.staged_command().ok_or(PlayError::Unplayable)?;
        let mut process = DriverProcess::start(&Launch { argv, cwd: folder.clone(), env: sandbox.env() }, unknowns)?;
        process.script = Some(ScriptOrigin { folder, plugin: None });
        process.mark_as_helper();
        Ok(Self { process })
    }

    /// Sends `order`, and returns the script's answer.
    pub fn ask<T: DeserializeOwned>(&mut self, order: &Order) -> Result<T, PlayError> {
        self.process.send(order)?;
        let answer = self.await_answer().map_err(|why| self.failure(order, &why))?;
        serde_path_to_error::deserialize(answer).map_err(|cause| {
            let path = cause.path().to_string();
            let place = if path == "." { String::new() } else { format!(" at `{path}`") };
            self.failure(order, &format!("its answer is wrong{place}: {}", with_nearest(&cause.inner().to_string())))
        })
    }

    /// Returns the error for something that the script did wrong on `order`.
    pub fn failure(&self, order: &Order, why: &str) -> PlayError {
        self.process.failure(order, why)
    }

    fn await_answer(&mut self) -> Result<Value, String> {
        let deadline = Instant::now() + ANSWER_TIME;
        let mut answer = Value::Null;
        let mut printed = String::new();
        loop {
            match self.process.next_event(deadline.saturating_duration_since(Instant::now())) {
                Some(DriverEvent::Report(Ok(Report::Done))) => return Ok(answer),
                Some(DriverEvent::Report(Ok(Report::Answer { value }))) => answer = value,
                Some(DriverEvent::Report(Ok(Report::Broken { why }))) => return Err(why),
                Some(DriverEvent::Report(Ok(_))) => return Err("it sent a report that belongs to `imports`".to_owned()),
                Some(DriverEvent::Report(Err(cause))) if !cause.is_eof() => {
                    return Err(format!("it sent a message that the protocol does not have: {cause}"));
                }
                Some(DriverEvent::Printed(text)) => printed.push_str(&text),
                Some(DriverEvent::Flooded) => return Err("it printed too much".to_owned()),
                Some(DriverEvent::Disconnected | DriverEvent::Report(Err(_))) => {
                    let (ending, rest) = self.process.last_words().map_err(|cause| cause.to_string())?;
                    let hint = if ending == Ending::Exit(0) { ". Does it call `serve`?" } else { "" };
                    return Err(format!("it ended without an answer ({ending}){hint}\n{printed}{rest}"));
                }
                None => return Err(format!("it gave no answer within {} s", ANSWER_TIME.as_secs())),
            }
        }
    }
}
