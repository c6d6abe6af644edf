//! Gives a driver one order and turns its reports into what was observed, each callback as a hook run.

use std::collections::BTreeMap;
use std::time::Duration;

use super::message::{CallbackEnding, Order, Report};
use super::process::{DriverEvent, DriverProcess};
use crate::model::{Delivery, Ending, Event, HookRun, Observed, Output, ServerRun};
use crate::os::now_ms;
use crate::play::PlayError;
use crate::play::limits::{KEPT_CHARACTERS, MAX_WAIT_MS};
use crate::text::clip;

/// A driver keeps the host's limits itself, unless the plugin never gives it its thread back.
const OVERDUE_MS: u64 = 5000;

struct Recorder<'a> {
    observed: &'a mut Observed,
    running: BTreeMap<u64, HookRun>,
    printed: String,
}

/// Returns whether the driver can take another order.
pub fn follow(process: &mut DriverProcess, order: &Order, observed: &mut Observed) -> Result<bool, PlayError> {
    process.send(order)?;
    let mut recorder = Recorder { observed, running: BTreeMap::new(), printed: String::new() };
    let mut heard_ms = now_ms();
    let ending = loop {
        let limits = recorder.running.values().map(|run| run.began_ms + run.limit_ms.min(MAX_WAIT_MS));
        let due_ms = limits.min().unwrap_or(heard_ms + MAX_WAIT_MS) + OVERDUE_MS;
        match process.next_event(Duration::from_millis(due_ms.saturating_sub(now_ms()))) {
            Some(DriverEvent::Report(Ok(Report::Done))) => return Ok(true),
            Some(DriverEvent::Report(Ok(report))) => {
                heard_ms = now_ms();
                recorder.take(report)?;
            }
            Some(DriverEvent::Printed(text)) if recorder.printed.len() < KEPT_CHARACTERS => {
                recorder.printed.push_str(&text)
            }
            Some(DriverEvent::Printed(_)) => {}
            Some(DriverEvent::Report(Err(cause))) if !cause.is_eof() => return Err(broken(cause)),
            Some(DriverEvent::Flooded) => break Ending::Flooded,
            Some(DriverEvent::Disconnected | DriverEvent::Report(Err(_))) => {
                break Ending::Threw(format!("it ended the host's process ({})", process.end()?));
            }
            None => break Ending::TimedOut,
        }
    };
    if matches!(order, Order::Load { .. }) && recorder.running.is_empty() && recorder.hooks().is_empty() {
        return Err(broken(format!("it did not start: {}", recorder.printed)));
    }
    recorder.lose_host(&ending, heard_ms);
    Ok(false)
}

fn broken(why: impl std::fmt::Display) -> PlayError {
    PlayError::Host(format!("the host's driver failed: {why}"))
}

impl Recorder<'_> {
    fn hooks(&mut self) -> &mut Vec<HookRun> {
        self.observed.hooks.get_or_insert_default()
    }

    fn take(&mut self, report: Report) -> Result<(), PlayError> {
        match report {
            Report::Begin { id, at_ms, event, name, payload, limit_ms, awaited } => {
                let (payload, limit_ms) = (clip(&payload, KEPT_CHARACTERS), limit_ms.unwrap_or(MAX_WAIT_MS));
                self.running.insert(id, HookRun { payload, awaited, ..HookRun::begun(event, name, at_ms, limit_ms) });
            }
            Report::End { id, at_ms, ending, text } => {
                let run = self.running.remove(&id).ok_or_else(|| broken("a callback ended that had not begun"))?;
                let (ending, returned) = match ending {
                    CallbackEnding::Returned => (Ending::Exit(0), text),
                    CallbackEnding::Threw => (Ending::Threw(clip(&text, 300)), String::new()),
                    CallbackEnding::TimedOut => (Ending::TimedOut, String::new()),
                };
                self.finish(run, at_ms, ending, &returned);
            }
            Report::Misread { why } => {
                self.hooks().last_mut().into_iter().for_each(|run| run.misread = Some(why.clone()))
            }
            Report::Seen(seen) => self.observed.seen.push(seen),
            Report::Asked { at_ms } => {
                self.observed.prompt = Some(Delivery::Delivered);
                self.observed.model_asked_ms.get_or_insert(at_ms);
            }
            Report::Blocked { why } => self.observed.prompt = Some(Delivery::Blocked(why)),
            Report::Tool { denied } => self.observed.tool = Some(denied.map_or(Delivery::Delivered, Delivery::Blocked)),
            Report::Serving { command, failure } => {
                let stderr = clip(&self.printed, KEPT_CHARACTERS);
                self.observed.server = Some(ServerRun { command, failure, stderr, ..ServerRun::default() });
            }
            Report::Answered(answer) => {
                let server = self.observed.server.get_or_insert_default();
                server.result.get_or_insert_default().push_str(&format!(
                    "{}: {}\n",
                    answer.name,
                    clip(&answer.body, 200)
                ));
                server.tools.push(answer);
            }
            Report::Continued => self.observed.continuations += 1,
            Report::Refused { why } => self.observed.refusal = Some(why),
            Report::Unsupported { what } => self.observed.unsupported = Some(what),
            Report::Withheld { why } => self.observed.withheld = Some(why),
            Report::Broken { why } => return Err(broken(why)),
            Report::Done => {}
        }
        Ok(())
    }

    fn finish(&mut self, run: HookRun, at_ms: u64, ending: Ending, returned: &str) {
        let stderr = clip(&std::mem::take(&mut self.printed), KEPT_CHARACTERS);
        let output = Output { ending, stdout: clip(returned, KEPT_CHARACTERS), stderr };
        self.hooks().push(HookRun { took_ms: at_ms.saturating_sub(run.began_ms), output, ..run });
    }

    /// The plugin took the host down, in a callback or by what it had left running.
    fn lose_host(&mut self, ending: &Ending, heard_ms: u64) {
        let mut running: Vec<HookRun> = std::mem::take(&mut self.running).into_values().collect();
        if running.is_empty() {
            running.push(HookRun::begun(Event::Prompt, "work outside any callback".to_owned(), heard_ms, MAX_WAIT_MS));
        }
        for run in running {
            let gave_up = *ending == Ending::TimedOut && run.limit_ms > MAX_WAIT_MS;
            self.finish(run, now_ms(), if gave_up { Ending::Abandoned } else { ending.clone() }, "");
        }
    }
}
