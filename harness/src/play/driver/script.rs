//! The script of a described host, as something that answers questions. No code of the plugin runs in this process.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::message::{Order, Report};
use super::process::{DriverEvent, DriverProcess};
use crate::host::{DescribedHost, Launch, Unknowns};
use crate::play::PlayError;
use crate::play::limits::KEPT_CHARACTERS;
use crate::sandbox::Sandbox;
use crate::text::{clip, with_nearest};

/// The longest wait for one answer.
const ANSWER_TIME: Duration = Duration::from_secs(20);

pub struct Script {
    process: DriverProcess,
    /// The folder of the script's copy, with a `/`. Messages leave it out, because the user does not know it.
    folder: String,
    name: String,
}

impl Script {
    pub fn start(host: &DescribedHost, sandbox: &Sandbox, unknowns: Arc<Unknowns>) -> Result<Self, PlayError> {
        let argv = host.command().ok_or(PlayError::Unplayable)?;
        let name = host.description().script.get_ref().clone();
        let folder = argv.last().and_then(|path| path.strip_suffix(&name)).unwrap_or_default().to_owned();
        let process = DriverProcess::start(&Launch { argv, cwd: sandbox.top.clone(), env: sandbox.env() }, unknowns)?;
        process.mark_as_helper();
        Ok(Self { process, folder, name })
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
        let method = serde_json::json!(order)["do"].as_str().unwrap_or_default().to_owned();
        let why = if self.folder.is_empty() { why.to_owned() } else { why.replace(&self.folder, "") };
        PlayError::Host(format!("the host's script `{}` failed in `{method}`: {}", self.name, why.trim_end()))
    }

    fn await_answer(&mut self) -> Result<Value, String> {
        let deadline = Instant::now() + ANSWER_TIME;
        let mut answer = Value::Null;
        let mut printed = String::new();
        loop {
            match self.process.next_event(deadline.saturating_duration_since(Instant::now())) {
                Some(DriverEvent::Report(Ok(Report::Done))) => return Ok(answer),
                Some(DriverEvent::Report(Ok(Report::Answer { value }))) => answer = value,
                Some(DriverEvent::Report(Ok(Report::Broken { why }))) => return Err(clip(&why, KEPT_CHARACTERS)),
                Some(DriverEvent::Report(Ok(_))) => return Err("it sent a report that belongs to `imports`".to_owned()),
                Some(DriverEvent::Report(Err(cause))) if !cause.is_eof() => {
                    return Err(format!("it sent a message that the protocol does not have: {cause}"));
                }
                Some(DriverEvent::Printed(text)) => printed.push_str(&text),
                Some(DriverEvent::Flooded) => return Err("it printed too much".to_owned()),
                Some(DriverEvent::Disconnected | DriverEvent::Report(Err(_))) => {
                    let (ending, rest) = self.process.last_words().map_err(|cause| cause.to_string())?;
                    let printed = clip(&(printed + &rest), KEPT_CHARACTERS);
                    return Err(format!("it ended without an answer ({ending}). Does it call `serve`?\n{printed}"));
                }
                None => return Err(format!("it gave no answer within {} s", ANSWER_TIME.as_secs())),
            }
        }
    }
}
