//! The invariants: rules that must hold in any conversation, and that are judged in every step.

use super::check_result::{CheckResult, Checked};
use super::objection::is_objection_by_exit_code;
use super::{causes, raw_reply, unobserved};
use crate::model::{Delivery, Ending, Event, HookRun, Rule, StepRecord};
use crate::text::{quote, seconds};

/// Judges the invariant `rule` in one step. Returns `None` if nothing in the step bears on that rule.
pub fn result_of(rule: Rule, record: &StepRecord) -> Option<CheckResult> {
    if rule == Rule::HookOutputUnderstood
        && unobserved::hooks_are_hidden(record)
        && let Some(violation) = raw_reply::seen_in(record)
    {
        return Some(violation);
    }
    if let Some(check_result) = unobserved::invariant(rule, record) {
        return Some(check_result);
    }
    if record.observed.server.is_some() {
        return None;
    }
    let hooks = record.observed.hooks.as_deref();
    let checked = match rule {
        // The harness kills a plugin that fills the disk, so the exit code is not the plugin's own.
        Rule::HookExitZero if record.overflow.is_some() => return None,
        Rule::HookExitZero => exit_zero(hooks?, record),
        Rule::HookInTime => in_time(hooks?),
        Rule::HookNeverBlocks => never_blocks(record.observed.prompt.as_ref()?),
        Rule::HookOutputUnderstood => understood(hooks?),
        Rule::HookNoOrphans => no_orphans(record),
        Rule::HookBounded => bounded(record),
        _ => return None,
    };
    Some(CheckResult::of(checked))
}

/// Returns a violation of `stop.active` if the turn was continued more than once. This is wrong in any scenario.
pub fn endless_stop(record: &StepRecord) -> Option<CheckResult> {
    let continuations = record.observed.continuations;
    if continuations <= 1 {
        return None;
    }
    let message = format!(
        "the turn was continued {continuations} times, although the hooks were told that it had been continued before"
    );
    Some(CheckResult::wrong(message, "one reminder").on(Event::Stop))
}

/// Makes a violation whose message is "the Stop hook", for example, followed by `what`.
fn hook_violation(hook: &HookRun, what: &str, expected: impl Into<String>) -> Checked {
    Err(CheckResult::wrong(format!("the {} hook {what}", hook.event_name()), expected).on(hook.event))
}

fn exit_zero(hooks: &[HookRun], record: &StepRecord) -> Checked {
    for hook in hooks {
        let ending = &hook.output.ending;
        let failed = matches!(ending, Ending::Exit(1..) | Ending::Signal(_) | Ending::NotStarted(_) | Ending::Threw(_));
        if failed && !is_objection_by_exit_code(hook, record) {
            return hook_violation(hook, &format!("failed: {ending}"), "exit 0");
        }
    }
    Ok(())
}

fn in_time(hooks: &[HookRun]) -> Checked {
    if let Some(hook) = hooks.iter().find(|hook| hook.output.ending.overran()) {
        let limit = seconds(hook.limit_ms);
        let what = if hook.output.ending == Ending::PipesHeld {
            format!("exited, but a child held its output open until the host's limit of {limit}")
        } else {
            format!("was still running at the host's limit of {limit}")
        };
        return hook_violation(hook, &what, format!("a finished hook within {limit}"));
    }
    if let Some(hook) = hooks.iter().find(|hook| hook.awaited && hook.output.ending == Ending::Abandoned) {
        return Err(CheckResult::Untestable(format!(
            "the {} hook was still running after {}, and the host would wait {}; declare a timeout of at most 60 s",
            hook.event_name(),
            seconds(hook.took_ms),
            seconds(hook.limit_ms)
        )));
    }
    Ok(())
}

fn never_blocks(delivery: &Delivery) -> Checked {
    match delivery {
        Delivery::Delivered => Ok(()),
        Delivery::Blocked(why) => {
            Err(CheckResult::wrong(format!("the prompt never reached the model: {}", quote(why)), "the user's prompt"))
        }
    }
}

fn understood(hooks: &[HookRun]) -> Checked {
    for hook in hooks {
        if let Some(why) = &hook.misread {
            let what = format!("printed {}, and {why}", quote(hook.output.stdout.trim()));
            return hook_violation(hook, &what, "the hook's text, whole and without its JSON");
        }
    }
    Ok(())
}

fn no_orphans(record: &StepRecord) -> Checked {
    if let Some(command) = record.orphans.first() {
        let message = format!("{} was still running after the hook had ended", quote(command));
        let event = causes::hook_that_left_the_engine(record).map_or(Event::Prompt, |(hook, _)| hook.event);
        return Err(CheckResult::wrong(message, "no process left").on(event));
    }
    Ok(())
}

fn bounded(record: &StepRecord) -> Checked {
    if let Some(hook) = record.hooks().iter().find(|hook| hook.output.ending == Ending::Flooded) {
        return hook_violation(hook, "printed 8 MiB and was stopped", "a few lines");
    }
    if let Some(why) = &record.overflow {
        return Err(CheckResult::wrong(format!("the plugin was stopped: {why}"), "a small log and a few state files"));
    }
    Ok(())
}
