//! One Pi in RPC mode. What the observer extensions say of the plugin's handlers becomes hook runs.

use std::time::Duration;

use serde_json::{Value, json};

use crate::host::Launch;
use crate::model::{Delivery, Ending, Event, HookRun, Observed, Output};
use crate::os::now_ms;
use crate::play::PlayError;
use crate::play::limits::MAX_WAIT_MS;
use crate::play::real::{HostConnection, run_to_end};
use crate::text::clip;

const LOAD_FAILURE: &str = "Failed to load extension";
const UNKNOWN_FLAG: &str = "Unknown option";

pub struct Process {
    connection: HostConnection,
    handler: Option<HookRun>,
    /// The latest one, as it was before the plugin had its say.
    pub system_prompt: String,
}

impl Process {
    /// `None` if the plugin keeps Pi from starting.
    pub fn start(launch: &Launch, observed: &mut Observed) -> Result<Option<Self>, PlayError> {
        let mut process =
            Self { connection: HostConnection::start(launch)?, handler: None, system_prompt: String::new() };
        process.connection.send(&json!({"type": "get_state"}));
        let Err((ending, why)) = process.follow(observed, |message, _| message["type"] == "response") else {
            return Ok(Some(process));
        };
        if ending.overran() || process.handler.is_some() || observed.hooks.iter().flatten().next().is_some() {
            process.lose(ending, observed);
            return Ok(None);
        }
        // Only its last lines were kept, and the cause comes first.
        let complaint = run_to_end(launch).err().map_or(why, |error| error.to_string());
        let from = |start: &str| Some(complaint[complaint.rfind(start)?..].lines().next()?.to_owned());
        match (from(LOAD_FAILURE), from(UNKNOWN_FLAG)) {
            (Some(why), _) => observed.refusal = Some(why),
            (None, Some(why)) => observed.prompt = Some(Delivery::Blocked(format!("Pi does not start: {why}"))),
            (None, None) => return Err(PlayError::Host(complaint)),
        }
        Ok(None)
    }

    /// Returns when the turn and the work that it left in the background are over, with whether Pi still runs.
    pub fn turn(&mut self, prompt: &str, observed: &mut Observed) -> bool {
        self.connection.send(&json!({"type": "prompt", "message": prompt}));
        let is_over = |message: &Value, note: &Value| {
            let is_turned_down = message["success"] == false || message["data"]["disposition"] == "handled";
            note["is"] == "idle" || (message["type"] == "response" && is_turned_down)
        };
        match self.follow(observed, is_over) {
            Ok(last) => {
                self.finish(now_ms(), observed);
                let why = last["error"].as_str().unwrap_or("the plugin took the input for itself");
                observed.prompt = Some(Delivery::Blocked(why.to_owned()));
                true
            }
            Err((ending, _)) => {
                self.lose(ending, observed);
                false
            }
        }
    }

    /// Lets Pi exit as it does when its user quits.
    pub fn quit(mut self, observed: &mut Observed) {
        self.connection.close_input();
        let outcome = self.follow(observed, |_, note| note["name"] == "session_shutdown" && note["is"] == "end");
        if let Err((Ending::TimedOut, _)) = outcome {
            self.lose(Ending::TimedOut, observed);
        }
        self.finish(now_ms(), observed);
    }

    fn follow(
        &mut self,
        observed: &mut Observed,
        is_last: impl Fn(&Value, &Value) -> bool,
    ) -> Result<Value, (Ending, String)> {
        loop {
            let waited_ms = self.handler.as_ref().map_or(0, |run| now_ms().saturating_sub(run.began_ms));
            let message =
                match self.connection.receive_within(Duration::from_millis(MAX_WAIT_MS.saturating_sub(waited_ms))) {
                    Ok(Some(message)) => message,
                    Ok(None) => return Err((Ending::TimedOut, String::new())),
                    Err(error) => return Err((Ending::Threw(clip(&error.to_string(), 600)), error.to_string())),
                };
            let notice = message["message"].as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
            let note = notice
                .map(|mut notice| notice.get_mut("observer").map(Value::take))
                .unwrap_or_default()
                .unwrap_or_default();
            self.hear(&message, &note, observed);
            if is_last(&message, &note) {
                return Ok(message);
            }
        }
    }

    fn hear(&mut self, message: &Value, note: &Value, observed: &mut Observed) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        if let Some(at_ms) = note["at_ms"].as_u64() {
            self.handler.take_if(|run| note["unread"] == true && run.output.ending == Ending::Exit(0));
            // A handler that blocks a tool is the last to run, so its end is not told.
            self.finish(at_ms, observed);
            self.handler = (note["is"] == "begin").then(|| begun(&text(&note["name"]), at_ms));
            note["system"].as_str().into_iter().for_each(|system| system.clone_into(&mut self.system_prompt));
        } else if message["type"] == "extension_error" {
            let (name, ending) = (text(&message["event"]), Ending::Threw(clip(&text(&message["error"]), 300)));
            match self.handler.as_mut().filter(|run| run.command == name) {
                Some(run) => run.output.ending = ending,
                None => observed.hooks.get_or_insert_default().push(ended(begun(&name, now_ms()), ending)),
            }
        } else if ["select", "confirm", "input", "editor"].iter().any(|dialog| message["method"] == *dialog) {
            self.connection.send(&json!({"type": "extension_ui_response", "id": message["id"], "cancelled": true}));
        }
    }

    fn finish(&mut self, at_ms: u64, observed: &mut Observed) {
        let run = self.handler.take().map(|run| HookRun { took_ms: at_ms.saturating_sub(run.began_ms), ..run });
        observed.hooks.get_or_insert_default().extend(run);
    }

    /// The plugin took Pi down or held it, in a handler or by what it had left running.
    fn lose(&mut self, ending: Ending, observed: &mut Observed) {
        let run = self.handler.take().unwrap_or_else(|| begun("work outside any handler", now_ms()));
        self.handler = Some(ended(run, ending));
        self.finish(now_ms(), observed);
    }
}

fn ended(run: HookRun, ending: Ending) -> HookRun {
    HookRun { output: Output { ending, ..run.output }, ..run }
}

fn begun(name: &str, began_ms: u64) -> HookRun {
    let event = match name {
        "session_start" => Event::Start,
        "tool_call" => Event::Tool,
        "turn_end" | "agent_end" | "agent_before_settle" | "agent_settled" => Event::Stop,
        "session_shutdown" => Event::End,
        _ => Event::Prompt,
    };
    HookRun::begun(event, name.to_owned(), began_ms, MAX_WAIT_MS)
}
