//! Causes in the way that a hook ended.

use std::sync::LazyLock;

use regex::Regex;

use super::error_output;
use crate::judge::objection::is_objection_by_exit_code;
use crate::model::{Diagnosis, Ending, EngineCall, HookRun, Rule, StepRecord};
use crate::text::{name_of, pattern, quote, seconds};

static PATH_AFTER_VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\$\{?(\w+)\}?"?(/[^\s"';&|]+)"#));

pub fn has_failed(hook: &HookRun, record: &StepRecord) -> bool {
    hook.output.ending != Ending::Exit(0) && !is_objection_by_exit_code(hook, record)
}

/// Returns the key of a failed hook. An error at one place in the code is one cause, whatever the event.
pub fn key(hook: &HookRun) -> String {
    let ending = &hook.output.ending;
    if matches!(ending, Ending::Exit(_))
        && let Some(diagnosis) = error_output::diagnose(&error_output::of(hook), "")
    {
        // The quoted part is left out, because it can hold an id or a path that differs in each scenario.
        return format!("ending {ending} {}", diagnosis.cause.split('`').next().unwrap_or_default());
    }
    format!("ending {} {ending}", hook.event_name())
}

/// Explains a hook that has failed.
pub fn diagnose(hook: &HookRun, record: &StepRecord) -> Diagnosis {
    let name = hook.event_name();
    let is_own = |call: &&EngineCall| record.hook_behind(call).is_some_and(|caller| std::ptr::eq(caller, hook));
    let last_call = record.calls.iter().rfind(is_own);
    let catch_errors = "Fix that error. Then catch every error at the top of the script, log it and exit with 0.";
    match &hook.output.ending {
        Ending::TimedOut | Ending::Abandoned => too_slow(hook, last_call),
        Ending::PipesHeld => Diagnosis::new(
            format!("The {name} hook had exited, but a process that it started still held its output open."),
            "Kill the child's whole process group, and do not let it inherit the hook's stdout or stderr.",
        ),
        Ending::Flooded => {
            Diagnosis::new(format!("The {name} hook printed without end."), Rule::HookBounded.how_to_fix())
        }
        Ending::NotStarted(why) => error_output::diagnose(why, catch_errors).unwrap_or_else(|| {
            Diagnosis::new(format!("The {name} hook could not be started: {why}."), "Correct the hook's command.")
        }),
        Ending::Threw(error) => Diagnosis::new(
            format!("The plugin's {name} callback failed: {error}."),
            "Fix that error, and let no error leave a callback.",
        ),
        Ending::Signal(_) | Ending::Exit(_) => {
            let named = unset_variable(hook).or_else(|| error_output::diagnose(&error_output::of(hook), catch_errors));
            named.unwrap_or_else(|| plain_exit(hook, last_call))
        }
    }
}

/// Explains an error that names a path from the command without the variable before it.
fn unset_variable(hook: &HookRun) -> Option<Diagnosis> {
    let errors = error_output::of(hook);
    let is_named = |path: &str| errors.contains(&format!("'{path}'")) || errors.contains(&format!(" {path}:"));
    let found = PATH_AFTER_VARIABLE.captures_iter(&hook.command).find(|found| is_named(&found[2]))?;
    let (name, path) = (&found[1], &found[2]);
    Some(Diagnosis::new(
        format!("The host does not set `{name}`, so the command names `{path}`."),
        "Use this host's own variable for the plugin's folder.",
    ))
}

fn too_slow(hook: &HookRun, last_call: Option<&EngineCall>) -> Diagnosis {
    let name = hook.event_name();
    let limit = seconds(hook.limit_ms);
    match last_call.filter(|call| call.fault.is_some() || call.delay_ms > 0) {
        Some(call) => Diagnosis::new(
            format!(
                "The {name} hook's last engine call was a stalled {}, and no deadline of its own ended the hook \
                 before the host's limit of {limit}.",
                name_of(call.operation)
            ),
            Rule::HookInTime.how_to_fix(),
        ),
        None => Diagnosis::new(
            format!("The {name} hook ran into the host's limit of {limit}, although no engine call was stalled."),
            "Check the unit of the hook's timeout. Then look for a sleep, a lock, an endless loop or an open timer.",
        ),
    }
}

/// Explains an exit whose error output names no error.
fn plain_exit(hook: &HookRun, last_call: Option<&EngineCall>) -> Diagnosis {
    let name = hook.event_name();
    let ending = &hook.output.ending;
    let cause = if last_call.is_some_and(|call| *ending == Ending::Exit(call.exit)) {
        format!("The {name} hook ended with {ending}, the same exit code as its last engine call.")
    } else if let Some(line) = error_output::of(hook).lines().rfind(|line| !line.trim().is_empty()) {
        format!("The {name} hook ended with {ending}. Its error output ends with {}.", quote(line))
    } else {
        format!("The {name} hook ended with {ending}, and wrote no reason to its error output.")
    };
    Diagnosis::new(
        cause,
        "Exit with 0. Use exit code 2 only to give a reminder or deny a tool, with the reason on stderr.",
    )
}
