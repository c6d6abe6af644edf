//! The recording of what a driver reports for one order. Each callback of the plugin is recorded as a hook run.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::message::{CallbackEnding, Order, Report};
use super::process::{DriverEvent, DriverProcess};
use crate::model::{Delivery, Ending, Event, HookRun, Observed, Output, ServerRun};
use crate::os::now_ms;
use crate::play::PlayError;
use crate::play::limits::{KEPT_CHARACTERS, MAX_WAIT_MS};
use crate::text::clip;

/// How long the harness waits beyond a callback's limit. A driver enforces the host's limits itself, unless the plugin
/// blocks its thread.
const OVERDUE_MS: u64 = 5000;

struct Recorder<'a> {
    observed: &'a mut Observed,
    /// The callbacks that have begun and not ended, by id.
    running: BTreeMap<u64, HookRun>,
    /// The output since the last callback ended.
    printed: String,
}

/// Sends `order`, and records the driver's reports in `observed`. Returns whether the driver can take another order.
pub fn run_order(process: &mut DriverProcess, order: &Order, observed: &mut Observed) -> Result<bool, PlayError> {
    process.send(order)?;
    let mut recorder = Recorder { observed, running: BTreeMap::new(), printed: String::new() };
    let mut last_report_ms = now_ms();
    let ending = loop {
        let limits = recorder.running.values().map(|run| run.began_ms + run.limit_ms.min(MAX_WAIT_MS));
        let due_ms = limits.min().unwrap_or(last_report_ms + MAX_WAIT_MS) + OVERDUE_MS;
        match process.next_event(Duration::from_millis(due_ms.saturating_sub(now_ms()))) {
            Some(DriverEvent::Report(Ok(Report::Done)))
                if process.script.is_some() && recorder.lacks_outcome(order) =>
            {
                return Err(process.failure(order, "it reported neither `asked` nor `blocked`"));
            }
            Some(DriverEvent::Report(Ok(Report::Done))) => return Ok(true),
            Some(DriverEvent::Report(Ok(report))) => {
                last_report_ms = now_ms();
                recorder.record(report).map_err(|why| process.failure(order, &why))?;
            }
            Some(DriverEvent::Printed(text)) if recorder.printed.len() < KEPT_CHARACTERS => {
                recorder.printed.push_str(&text)
            }
            Some(DriverEvent::Printed(_)) => {}
            Some(DriverEvent::Report(Err(cause))) if !cause.is_eof() => {
                return Err(process.failure(order, &cause.to_string()));
            }
            Some(DriverEvent::Flooded) => break Ending::Flooded,
            Some(DriverEvent::Disconnected | DriverEvent::Report(Err(_))) => {
                let (ending, rest) = process.last_words()?;
                recorder.printed.push_str(&rest);
                break Ending::Threw(format!("it ended the host's process ({ending})"));
            }
            None => break Ending::TimedOut,
        }
    };
    if matches!(order, Order::Load { .. }) && recorder.running.is_empty() && recorder.hooks().is_empty() {
        return Err(process.failure(order, &format!("it did not start: {}", recorder.printed)));
    }
    // Outside a callback, only an error that names one of the plugin's files shows that the plugin is at fault.
    if let Some(root) = process.script.as_ref().and_then(|script| script.plugin.as_ref())
        && recorder.running.is_empty()
        && !names_a_file_in(root, &recorder.printed)
    {
        return Err(
            process.failure(order, &format!("it stopped outside any callback of the plugin\n{}", recorder.printed))
        );
    }
    recorder.record_lost_host(&ending, last_report_ms);
    Ok(false)
}

fn names_a_file_in(root: &Path, printed: &str) -> bool {
    // Only the last folders are compared, because Node writes the path as a URL.
    let mut names: Vec<_> = root.iter().rev().take(2).map(|name| name.to_string_lossy()).collect();
    names.reverse();
    printed.contains(&format!("/{}/", names.join("/")))
}

impl Recorder<'_> {
    fn hooks(&mut self) -> &mut Vec<HookRun> {
        self.observed.hooks.get_or_insert_default()
    }

    /// Whether `order` is a turn, and nothing says what became of its prompt.
    fn lacks_outcome(&self, order: &Order) -> bool {
        let Observed { prompt, refusal, unsupported, withheld, .. } = &self.observed;
        matches!(order, Order::Turn { .. })
            && prompt.is_none()
            && [refusal, unsupported, withheld].iter().all(|why| why.is_none())
    }

    /// Records one report. The error says what the driver has done wrong.
    fn record(&mut self, report: Report) -> Result<(), String> {
        match report {
            Report::Begin { id, at_ms, event, name, payload, limit_ms, awaited } => {
                let payload = clip(&payload, KEPT_CHARACTERS);
                let limit_ms = limit_ms.unwrap_or(MAX_WAIT_MS);
                self.running.insert(id, HookRun { payload, awaited, ..HookRun::begun(event, name, at_ms, limit_ms) });
            }
            Report::End { id, at_ms, ending, text } => {
                let run = self.running.remove(&id).ok_or("a callback ended that had not begun")?;
                match ending {
                    CallbackEnding::Returned => self.finish(run, at_ms, Ending::Exit(0), &text),
                    CallbackEnding::Threw => self.finish(run, at_ms, Ending::Threw(clip(&text, 300)), ""),
                    CallbackEnding::TimedOut => self.finish(run, at_ms, Ending::TimedOut, ""),
                }
            }
            Report::Misread { why } => {
                if let Some(run) = self.hooks().last_mut() {
                    run.misread = Some(why);
                }
            }
            Report::Seen(seen) => self.observed.seen.push(seen),
            Report::Kept { text } => self.observed.kept.push(text),
            Report::Offered { tools } => self.observed.offered = tools,
            Report::Returned(result) => self.observed.returned = Some(result),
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
                let line = format!("{}: {}\n", answer.name, clip(&answer.body, 200));
                server.result.get_or_insert_default().push_str(&line);
                server.tools.push(answer);
            }
            Report::Continued => self.observed.continuations += 1,
            Report::Refused { why } => self.observed.refusal = Some(why),
            Report::Unsupported { what } => self.observed.unsupported = Some(what),
            Report::Withheld { why } => self.observed.withheld = Some(why),
            Report::Broken { why } => return Err(why),
            Report::Answer { .. } | Report::Unknown { .. } | Report::Done => {}
        }
        Ok(())
    }

    fn finish(&mut self, run: HookRun, at_ms: u64, ending: Ending, returned: &str) {
        let stderr = clip(&std::mem::take(&mut self.printed), KEPT_CHARACTERS);
        let output = Output { ending, stdout: clip(returned, KEPT_CHARACTERS), stderr };
        self.hooks().push(HookRun { took_ms: at_ms.saturating_sub(run.began_ms), output, ..run });
    }

    /// Records that the plugin crashed or blocked the host, in a callback or in work that it had left running.
    fn record_lost_host(&mut self, ending: &Ending, last_report_ms: u64) {
        let mut running: Vec<HookRun> = std::mem::take(&mut self.running).into_values().collect();
        if running.is_empty() {
            running.push(HookRun::begun(
                Event::Prompt,
                "work outside any callback".to_owned(),
                last_report_ms,
                MAX_WAIT_MS,
            ));
        }
        for run in running {
            let harness_gave_up = *ending == Ending::TimedOut && run.limit_ms > MAX_WAIT_MS;
            self.finish(run, now_ms(), if harness_gave_up { Ending::Abandoned } else { ending.clone() }, "");
        }
    }
}
