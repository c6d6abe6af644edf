//! One Pi process in RPC mode. Observer extensions report on the plugin's handlers, which are recorded as hook runs.

use std::time::Duration;

use serde_json::{Value, json};

use crate::host::Launch;
use crate::model::{Delivery, Ending, Event, HookRun, Observed};
use crate::os::now_ms;
use crate::play::PlayError;
use crate::play::limits::MAX_WAIT_MS;
use crate::play::real::{HostConnection, run_to_end};
use crate::text::clip;

const LOAD_FAILURE: &str = "Failed to load extension";
const UNKNOWN_FLAG: &str = "Unknown option";
/// The methods with which an extension asks the user something.
const DIALOGS: [&str; 4] = ["select", "confirm", "input", "editor"];

pub struct PiProcess {
    connection: HostConnection,
    /// The plugin's handler that is running now.
    handler: Option<HookRun>,
    /// The latest system prompt, as it was before the plugin could change it.
    pub system_prompt: String,
}

/// The end of the conversation with Pi, because it has exited or no longer responds.
struct HostLost {
    ending: Ending,
    error: String,
}

impl PiProcess {
    /// Starts Pi. Returns `None` if the plugin prevents the start.
    pub fn start(launch: &Launch, observed: &mut Observed) -> Result<Option<Self>, PlayError> {
        let connection = HostConnection::start(launch)?;
        let mut process = Self { connection, handler: None, system_prompt: String::new() };
        process.connection.send(&json!({"type": "get_state"}));
        let Err(lost) = process.read_until(observed, |message, _| message["type"] == "response") else {
            return Ok(Some(process));
        };
        let has_run_handler = process.handler.is_some() || observed.hooks.as_ref().is_some_and(|runs| !runs.is_empty());
        if lost.ending.overran() || has_run_handler {
            process.record_lost_host(lost.ending, observed);
            return Ok(None);
        }
        // Only the last lines of the error output were kept, but the cause is in the first lines. So Pi is run again.
        let error = run_to_end(launch).err().map_or(lost.error, |error| error.to_string());
        if let Some(why) = line_from(&error, LOAD_FAILURE) {
            observed.refusal = Some(why.to_owned());
        } else if let Some(why) = line_from(&error, UNKNOWN_FLAG) {
            observed.prompt = Some(Delivery::Blocked(format!("Pi does not start: {why}")));
        } else {
            return Err(PlayError::Host(error));
        }
        Ok(None)
    }

    /// Plays a turn, and waits for the work that it leaves in the background. Returns whether Pi is still running.
    pub fn turn(&mut self, prompt: &str, observed: &mut Observed) -> bool {
        self.connection.send(&json!({"type": "prompt", "message": prompt}));
        let is_over = |message: &Value, report: &Value| {
            let is_refused = message["success"] == false || message["data"]["disposition"] == "handled";
            report["is"] == "idle" || (message["type"] == "response" && is_refused)
        };
        match self.read_until(observed, is_over) {
            Ok(last) => {
                self.finish_handler(now_ms(), observed);
                // The caller replaces this if the model has received a request.
                let why = last["error"].as_str().unwrap_or("the plugin took the input for itself");
                observed.prompt = Some(Delivery::Blocked(why.to_owned()));
                true
            }
            Err(lost) => {
                self.record_lost_host(lost.ending, observed);
                false
            }
        }
    }

    /// Lets Pi exit as it does when its user quits.
    pub fn quit(mut self, observed: &mut Observed) {
        self.connection.close_input();
        let result =
            self.read_until(observed, |_, report| report["name"] == "session_shutdown" && report["is"] == "end");
        if result.is_err_and(|lost| lost.ending == Ending::TimedOut) {
            self.record_lost_host(Ending::TimedOut, observed);
        }
        self.finish_handler(now_ms(), observed);
    }

    /// Handles Pi's messages until `is_last` holds, and returns that last message.
    ///
    /// `is_last` gets the message and the observer's report in it, which is null if there is none.
    fn read_until(
        &mut self,
        observed: &mut Observed,
        is_last: impl Fn(&Value, &Value) -> bool,
    ) -> Result<Value, HostLost> {
        loop {
            let waited_ms = self.handler.as_ref().map_or(0, |run| now_ms().saturating_sub(run.began_ms));
            let timeout = Duration::from_millis(MAX_WAIT_MS.saturating_sub(waited_ms));
            let message = match self.connection.receive_within(timeout) {
                Ok(Some(message)) => message,
                Ok(None) => return Err(HostLost { ending: Ending::TimedOut, error: String::new() }),
                Err(error) => {
                    let error = error.to_string();
                    return Err(HostLost { ending: Ending::Threw(clip(&error, 600)), error });
                }
            };
            let report = observer_report(&message).unwrap_or_default();
            self.handle(&message, &report, observed);
            if is_last(&message, &report) {
                return Ok(message);
            }
        }
    }

    fn handle(&mut self, message: &Value, report: &Value, observed: &mut Observed) {
        if let Some(at_ms) = report["at_ms"].as_u64() {
            self.handle_report(report, at_ms, observed);
        } else if message["type"] == "extension_error" {
            self.handle_extension_error(message, observed);
        } else if DIALOGS.iter().any(|dialog| message["method"] == *dialog) {
            self.connection.send(&json!({"type": "extension_ui_response", "id": message["id"], "cancelled": true}));
        }
    }

    fn handle_report(&mut self, report: &Value, at_ms: u64, observed: &mut Observed) {
        // If nothing has read the event, the plugin has no handler for it, and there is no run to record.
        if report["unread"] == true && self.handler.as_ref().is_some_and(|run| run.output.ending == Ending::Exit(0)) {
            self.handler = None;
        }
        // Any report ends the running handler. A handler that blocks a tool is the last to run, so no observer reports
        // its end.
        self.finish_handler(at_ms, observed);
        if report["is"] == "begin" {
            self.handler = Some(new_run(report["name"].as_str().unwrap_or_default(), at_ms));
        }
        if let Some(system_prompt) = report["system"].as_str() {
            system_prompt.clone_into(&mut self.system_prompt);
        }
    }

    fn handle_extension_error(&mut self, message: &Value, observed: &mut Observed) {
        let name = message["event"].as_str().unwrap_or_default();
        let ending = Ending::Threw(clip(message["error"].as_str().unwrap_or_default(), 300));
        if let Some(run) = &mut self.handler
            && run.command == name
        {
            run.output.ending = ending;
        } else {
            let mut run = new_run(name, now_ms());
            run.output.ending = ending;
            observed.hooks.get_or_insert_default().push(run);
        }
    }

    /// Records the running handler, if there is one, as having ended at `at_ms`.
    fn finish_handler(&mut self, at_ms: u64, observed: &mut Observed) {
        let hooks = observed.hooks.get_or_insert_default();
        if let Some(run) = self.handler.take() {
            hooks.push(HookRun { took_ms: at_ms.saturating_sub(run.began_ms), ..run });
        }
    }

    /// Records that the plugin crashed or blocked Pi, in a handler or in work that it had left running.
    fn record_lost_host(&mut self, ending: Ending, observed: &mut Observed) {
        let run = self.handler.get_or_insert_with(|| new_run("work outside any handler", now_ms()));
        run.output.ending = ending;
        self.finish_handler(now_ms(), observed);
    }
}

/// Returns the observer's report in `message`. An observer sends it as JSON text in a notification to the user.
fn observer_report(message: &Value) -> Option<Value> {
    let mut notification: Value = serde_json::from_str(message["message"].as_str()?).ok()?;
    notification.get_mut("observer").map(Value::take)
}

/// Returns the text from the last occurrence of `start` to the end of that line.
fn line_from<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    text[text.rfind(start)?..].lines().next()
}

/// Returns the record of a handler that begins. `name` is Pi's name for the event.
fn new_run(name: &str, began_ms: u64) -> HookRun {
    let event = match name {
        "session_start" => Event::Start,
        "tool_call" => Event::Tool,
        "turn_end" | "agent_end" | "agent_before_settle" | "agent_settled" => Event::Stop,
        "session_shutdown" => Event::End,
        _ => Event::Prompt,
    };
    HookRun::begun(event, name.to_owned(), began_ms, MAX_WAIT_MS)
}
