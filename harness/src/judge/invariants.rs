//! The rules that hold in any conversation, judged on every step.

use super::check_result::{CheckResult, Checked, ensure, forbid};
use super::objection::is_objection_by_exit_code;
use super::unobserved;
use crate::model::{Delivery, Ending, Event, HookRun, Rule, StepRecord};
use crate::text::{quote, seconds};

/// `None` where the step shows nothing of this rule.
pub fn result_of(rule: Rule, record: &StepRecord) -> Option<CheckResult> {
    if let Some(check_result) = unobserved::invariant(rule, record) {
        return Some(check_result);
    }
    let hooks = record.observed.hooks.as_deref();
    let checked = match rule {
        _ if record.observed.server.is_some() => return None,
        // A plugin that fills the disk is killed by the harness, which is not an exit of its own.
        Rule::HookExitZero => exit_zero(hooks.filter(|_| record.overflow.is_none())?, record),
        Rule::HookInTime => in_time(hooks?),
        Rule::HookNeverBlocks => never_blocks(record.observed.prompt.as_ref()?),
        Rule::HookOutputUnderstood => understood(hooks?),
        Rule::HookNoOrphans => no_orphans(record),
        Rule::HookBounded => bounded(record),
        _ => return None,
    };
    Some(CheckResult::of(checked))
}

/// A turn that is continued twice ignored `stop_hook_active`, whatever the scenario was about.
pub fn endless_stop(record: &StepRecord) -> Option<CheckResult> {
    let continuations = record.observed.continuations;
    let message =
        format!("the turn was continued {continuations} times, although each later Stop had `stop_hook_active: true`");
    (continuations > 1).then(|| CheckResult::wrong(message, "one reminder").on(Event::Stop))
}

fn blame(hook: &HookRun, what: impl std::fmt::Display, expected: impl Into<String>) -> CheckResult {
    CheckResult::wrong(format!("the {} hook {what}", hook.event.name()), expected).on(hook.event)
}

fn exit_zero(hooks: &[HookRun], record: &StepRecord) -> Checked {
    let failed = hooks.iter().filter(|hook| {
        matches!(hook.output.ending, Ending::Exit(1..) | Ending::Signal(_) | Ending::NotStarted(_) | Ending::Threw(_))
            && !is_objection_by_exit_code(hook, record)
    });
    forbid(failed, |hook| blame(hook, format!("failed: {}", hook.output.ending), "exit 0"))
}

fn in_time(hooks: &[HookRun]) -> Checked {
    forbid(hooks.iter().filter(|hook| hook.output.ending.overran()), |hook| {
        let limit = seconds(hook.limit_ms);
        let what = if hook.output.ending == Ending::PipesHeld {
            "exited, but a child held its output open until"
        } else {
            "was still running at"
        };
        blame(hook, format!("{what} the host's limit of {limit}"), format!("a finished hook within {limit}"))
    })?;
    forbid(hooks.iter().filter(|hook| hook.awaited && hook.output.ending == Ending::Abandoned), |hook| {
        let (waited, limit) = (seconds(hook.took_ms), seconds(hook.limit_ms));
        CheckResult::Untestable(format!(
            "the {} hook was still running after {waited}, and the host would wait {limit}; declare a timeout of at most 60 s",
            hook.event.name()
        ))
    })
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
    let misread = hooks.iter().filter_map(|hook| Some((hook, hook.misread.as_ref()?)));
    forbid(misread, |(hook, why)| {
        blame(
            hook,
            format!("printed {}, and {why}", quote(hook.output.stdout.trim())),
            "the hook's text, whole and without its JSON",
        )
    })
}

fn no_orphans(record: &StepRecord) -> Checked {
    forbid(&record.orphans, |command| {
        CheckResult::wrong(format!("{} was still running after the hook had ended", quote(command)), "no process left")
    })
}

fn bounded(record: &StepRecord) -> Checked {
    forbid(record.hooks().iter().filter(|hook| hook.output.ending == Ending::Flooded), |hook| {
        blame(hook, "printed 8 MiB and was stopped", "a few lines")
    })?;
    ensure(record.overflow.is_none(), || {
        CheckResult::wrong(
            format!("the plugin was stopped: {}", record.overflow.clone().unwrap_or_default()),
            "a small log and a few state files",
        )
    })
}
