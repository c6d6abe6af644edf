//! What happened in a step, as the reports show it.

use super::layout::Page;
use crate::model::{EngineCall, Event, HookRun, Seen, Source, StepView};
use crate::text::{clip, seconds, shell_line};

/// The plugin's text in its host's wrappers, for one event or for all. Standing text is only named.
pub fn model_view(step: &StepView, event: Option<Event>) -> String {
    let belongs = |seen: &&Seen| match (event, seen.source) {
        (None, _) | (Some(Event::Stop), Source::Reminder) | (Some(Event::Tool), Source::Tool) => true,
        (Some(Event::Start), source) => source != Source::Reminder,
        (Some(Event::Prompt), source) => matches!(source, Source::Start | Source::Prompt | Source::Late),
        _ => false,
    };
    let texts = step.seen.iter().filter(belongs).map(|seen| {
        if seen.source == Source::Manifest {
            "[the plugin's standing text]".to_owned()
        } else {
            clip(&seen.framed, 500)
        }
    });
    let blocked = step.blocked.iter().map(|why| format!("[the prompt was blocked: {why}]"));
    let mut lines: Vec<String> =
        blocked.chain(texts).chain(step.server.iter().filter_map(|server| server.result.clone())).collect();
    lines.dedup();
    if lines.is_empty() { "[nothing from the plugin]".to_owned() } else { lines.join("\n") }
}

pub fn describe_call(call: &EngineCall) -> String {
    let answer = call.fault.as_ref().map_or(format!("exit {}", call.exit), |fault| format!("fault: {fault}"));
    format!("{}  → {answer}", shell_line(&call.request))
}

pub fn show_calls(page: &mut Page, step: &StepView) {
    let calls: Vec<String> = step.calls.iter().map(describe_call).collect();
    page.field("engine", &if calls.is_empty() { "no call".to_owned() } else { calls.join("\n") });
    page.data("hook.log", &step.log.join("\n"));
}

pub fn show_hook(page: &mut Page, hook: &HookRun, with_stdout: bool) {
    let (name, output) = (hook.event.name(), &hook.output);
    page.field(
        "hook",
        &format!("{name}: {} after {} of {}", output.ending, seconds(hook.took_ms), seconds(hook.limit_ms)),
    );
    page.field("stdout", &if with_stdout { clip(&output.stdout, 400) } else { String::new() });
    page.field("stderr", &clip(&output.stderr, 800));
    hook.replay.iter().for_each(|command| page.unwrapped("replay", command));
}
