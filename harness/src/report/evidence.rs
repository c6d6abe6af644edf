//! What happened in a step, as the reports show it.

use super::layout::Page;
use crate::model::{EngineCall, Event, Finding, HookRun, Operation, Promises, Seen, Source, StepView};
use crate::text::{clip, seconds, shell_line, translate, translation_in};
use crate::tr;

/// Returns the plugin's text as the model saw it, for one event or for all. Text that comes from the manifest is shown
/// as a placeholder.
pub fn model_view(step: &StepView, event: Option<Event>) -> String {
    let belongs_to_event = |seen: &&Seen| match (event, seen.source) {
        (None, _) | (Some(Event::Stop), Source::Reminder) | (Some(Event::Tool), Source::Tool) => true,
        (Some(Event::Start), source) => source != Source::Reminder,
        (Some(Event::Prompt), source) => matches!(source, Source::Start | Source::Prompt | Source::Late),
        _ => false,
    };
    let mut lines = Vec::new();
    if let Some(why) = &step.blocked {
        lines.push(tr!("[the prompt was blocked: {why}]", why = why));
    }
    for seen in step.seen.iter().filter(belongs_to_event) {
        if seen.source == Source::Manifest {
            lines.push(tr!("[text from the plugin's manifest]"));
        } else {
            lines.push(clip(&seen.framed, 500));
        }
    }
    if let Some(server) = &step.server
        && let Some(result) = &server.result
    {
        lines.push(result.clone());
    }
    lines.dedup();
    if lines.is_empty() { tr!("[nothing from the plugin]") } else { lines.join("\n") }
}

/// Describes the promises that a plugin was judged by. Their values stay as a config writes them.
pub fn describe_promises(promises: &Promises) -> String {
    let mut phrases = promises.describe();
    for phrase in &mut phrases {
        let name_length = phrase.find(": ").unwrap_or(phrase.len());
        if let Some(name) = translation_in("promise", &phrase[..name_length]) {
            phrase.replace_range(..name_length, name);
        }
    }
    phrases.join("; ")
}

pub fn show_cause(page: &mut Page, finding: &Finding) {
    page.field("likely cause", &translate(finding.likely_cause().unwrap_or_default()));
    page.field("how to fix", &translate(finding.how_to_fix().unwrap_or_default()));
}

pub fn describe_call(call: &EngineCall) -> String {
    let answer = call
        .fault
        .as_ref()
        .map_or(translate(&format!("exit {}", call.exit)), |fault| tr!("fault: {fault}", fault = fault));
    format!("{}  → {answer}", shell_line(&call.request))
}

pub fn show_calls(page: &mut Page, step: &StepView) {
    let calls: Vec<String> = step.calls.iter().map(describe_call).collect();
    page.field("engine", &if calls.is_empty() { tr!("no call") } else { calls.join("\n") });
    // The last answer is the one that the plugin acted on, and a refusal gives a reason.
    let last_answered = step.calls.iter().rposition(|call| call.operation != Operation::Status);
    for (index, call) in step.calls.iter().enumerate() {
        if call.exit != 0 || Some(index) == last_answered {
            page.data("it answered", &call.answer.split_whitespace().collect::<Vec<_>>().join(" "));
        }
    }
    page.data("hook.log", &step.log.join("\n"));
}

pub fn show_hook(page: &mut Page, hook: &HookRun, with_stdout: bool) {
    let name = hook.event_name();
    let output = &hook.output;
    page.field(
        "hook",
        &tr!(
            "{name}: {ending} after {took} of {limit}",
            name = name,
            ending = output.ending,
            took = seconds(hook.took_ms),
            limit = seconds(hook.limit_ms)
        ),
    );
    page.data("command", &clip(&hook.command, 200));
    if with_stdout {
        page.field("stdout", &clip(&output.stdout, 400));
    }
    page.field("stderr", &clip(&output.stderr, 800));
    if let Some(command) = &hook.replay {
        page.unwrapped("replay", command);
    }
}
