//! The likely cause of a violation, worked out from what the step's hooks did.
//!
//! A cause can have a key. Failures with the same key have the same cause, and a report shows that cause once.

use super::check_result::Violation;
use super::checks::PlayedStep;
use super::objection::is_objection_by_exit_code;
use crate::model::{Cause, Ending, Event, HookRun, Operation, Rule, StepRecord};
use crate::text::quote;

/// The key for failures that follow from a hook that was not declared, or that the host did not accept.
pub const UNHOOKED: &str = "unhooked";
/// The key for failures that follow from a changed plugin folder, on a host that then stops running the hooks.
pub const DISTRUSTED: &str = "distrusted";
/// The key for failures that follow from a prompt hook that did nothing.
pub const SILENT: &str = "silent";

/// Returns the likely cause of `violation`. Where the hooks show none, that is the rule's general advice.
pub fn of(rule: Rule, violation: &Violation, played: PlayedStep) -> Cause {
    if rule == Rule::PackageRootUntouched {
        return cause(DISTRUSTED, rule.how_to_fix());
    }
    if played.scenario.machine_at(played.index).is_some() {
        let failed = played.record().hooks().iter().find(|hook| has_failed(hook, played.record()));
        let evidence = failed.map(|hook| format!("{} ", describe_failure(hook))).unwrap_or_default();
        return Cause { text: format!("{evidence}{}", rule.how_to_fix()), key: None };
    }
    let hooks_may_explain = match rule {
        Rule::HookNoOrphans | Rule::HookBounded | Rule::ToolGuard => false,
        _ => !violation.seen || Rule::INVARIANTS.contains(&rule),
    };
    if hooks_may_explain && let Some(cause) = from_hooks(rule, violation.event, played) {
        return cause;
    }
    Cause { text: rule.how_to_fix().to_owned(), key: None }
}

/// Looks for a cause in the hooks that ran for `event`, and returns the most basic one.
fn from_hooks(rule: Rule, event: Event, played: PlayedStep) -> Option<Cause> {
    let record = played.record();
    let name = event.name();
    let advice = played.criteria.host.hooks()?.advice(event);
    let hooks: Vec<&HookRun> = record.observed.hooks.as_ref()?.iter().filter(|hook| hook.event == event).collect();

    if let Some(distrust) = &record.observed.distrust {
        return Some(cause(DISTRUSTED, distrust));
    }
    if hooks.is_empty() {
        return Some(cause(UNHOOKED, format!("No {name} hook ran. {advice}.")));
    }
    let is_about_output = rule == Rule::HookOutputUnderstood;
    if !is_about_output && let Some(hook) = hooks.iter().find(|hook| has_failed(hook, record)) {
        return Some(hook_failure(hook));
    }
    if let Some(why) = hooks.iter().find_map(|hook| hook.misread.as_ref()) {
        return Some(cause(&format!("misread {name} {why}"), format!("{advice}.")));
    }
    if is_about_output {
        return None;
    }
    if let Some(call) = record.calls_to(Operation::Usage).next() {
        return Some(cause("usage", format!("The engine refused the arguments: {}.", quote(&call.answer))));
    }
    if depends_on_prompt_hook(event, played) && prompt_hooks_did_nothing(record) {
        let hint = if rule == Rule::RecallReachesModel { format!("{advice}.") } else { rule.how_to_fix().to_owned() };
        return Some(cause(
            SILENT,
            format!("The prompt hook ran, but asked the engine nothing and printed nothing. {hint}"),
        ));
    }
    None
}

fn has_failed(hook: &HookRun, record: &StepRecord) -> bool {
    hook.output.ending != Ending::Exit(0) && !is_objection_by_exit_code(hook, record)
}

/// Whether a prompt hook that did nothing explains a failure at `event`.
///
/// It also explains a reminder that came only once, because the prompt hook clears the state that allows the next one.
fn depends_on_prompt_hook(event: Event, played: PlayedStep) -> bool {
    let was_reminded_before = played.earlier_steps().any(|earlier| earlier.record().observed.continuations > 0);
    event == Event::Prompt || (event == Event::Stop && was_reminded_before)
}

/// Whether a prompt hook ran, and none of them called the engine or printed anything.
fn prompt_hooks_did_nothing(record: &StepRecord) -> bool {
    let hooks: Vec<&HookRun> = record.hooks().iter().filter(|hook| hook.event == Event::Prompt).collect();
    let printed = hooks.iter().any(|hook| !hook.output.stdout.trim().is_empty());
    let mut callers = record.calls.iter().filter_map(|call| record.hook_behind(call));
    let called_engine = callers.any(|hook| hook.event == Event::Prompt);
    !hooks.is_empty() && !printed && !called_engine
}

fn hook_failure(hook: &HookRun) -> Cause {
    let ending = &hook.output.ending;
    let rule = if ending.overran() { Rule::HookInTime } else { Rule::HookExitZero };
    cause(
        &format!("ending {} {ending}", hook.event.name()),
        format!("{} {}", describe_failure(hook), rule.how_to_fix()),
    )
}

fn describe_failure(hook: &HookRun) -> String {
    let mut text = format!("The {} hook failed: {}.", hook.event.name(), hook.output.ending);
    if let Some(line) = hook.output.stderr.lines().rfind(|line| !line.trim().is_empty()) {
        text.push_str(&format!(" The last line of its error output: {}.", quote(line)));
    }
    text
}

fn cause(key: &str, text: impl Into<String>) -> Cause {
    Cause { text: text.into(), key: Some(key.to_owned()) }
}
