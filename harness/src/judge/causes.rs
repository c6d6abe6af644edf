//! The likely cause of a breach, read from what the step's hooks did.

use super::check_result::Violation;
use super::checks::PlayedStep;
use super::objection::is_objection_by_exit_code;
use crate::model::{Cause, Ending, Event, HookRun, Operation, Rule, StepRecord};
use crate::text::quote;

/// The cause of everything that follows from a dropped or undeclared hook.
pub const UNHOOKED: &str = "unhooked";
/// The cause of everything that follows from a changed plugin folder, where the host hashes it.
pub const DISTRUSTED: &str = "distrusted";
/// A hook that does nothing may have many reasons, so this cause joins failures only when it never did anything.
pub const SILENT: &str = "silent";

pub fn of(rule: Rule, violation: &Violation, played: PlayedStep) -> Cause {
    let from_hooks = match rule {
        Rule::PackageRootUntouched => Some(cause(DISTRUSTED, rule.how_to_fix())),
        Rule::HookNoOrphans | Rule::HookBounded => None,
        _ if violation.seen && !Rule::INVARIANTS.contains(&rule) => None,
        _ => from_hooks(rule, violation.event, played),
    };
    from_hooks.unwrap_or_else(|| Cause { text: rule.how_to_fix().to_owned(), key: None })
}

fn from_hooks(rule: Rule, event: Event, played: PlayedStep) -> Option<Cause> {
    let (record, name) = (played.record(), event.name());
    let advice = played.criteria.host.hooks()?.advice(event);
    let hooks: Vec<&HookRun> = record.observed.hooks.as_ref()?.iter().filter(|hook| hook.event == event).collect();
    if let Some(distrust) = &record.observed.distrust {
        return Some(cause(DISTRUSTED, distrust));
    }
    if hooks.is_empty() {
        return Some(cause(UNHOOKED, format!("No {name} hook ran. {advice}.")));
    }
    let misread = hooks
        .iter()
        .find_map(|hook| hook.misread.as_ref())
        .map(|why| cause(&format!("misread {name} {why}"), format!("{advice}.")));
    let has_failed = |hook: &HookRun| hook.output.ending != Ending::Exit(0) && !is_objection_by_exit_code(hook, record);
    let failed = hooks.iter().find(|hook| has_failed(hook)).map(|hook| failure(hook));
    let usage = record
        .calls_to(Operation::Usage)
        .next()
        .map(|call| cause("usage", format!("The engine refused the arguments: {}.", quote(&call.answer))));
    // The prompt hook is what re-arms a reminder, so its silence also explains a reminder that came only once.
    let reminded_before = played.transcript.steps[..played.index].iter().any(|step| step.observed.continuations > 0);
    let silent = ((event == Event::Prompt || (event == Event::Stop && reminded_before)) && prompt_hooks_idle(record))
        .then(|| {
            let hint =
                if rule == Rule::RecallReachesModel { format!("{advice}.") } else { rule.how_to_fix().to_owned() };
            cause(SILENT, format!("The prompt hook ran, but asked the engine nothing and printed nothing. {hint}"))
        });
    if rule == Rule::HookOutputUnderstood { misread } else { failed.or(misread).or(usage).or(silent) }
}

fn prompt_hooks_idle(record: &StepRecord) -> bool {
    let for_prompt = |hook: &&HookRun| hook.event == Event::Prompt;
    let mut hooks = record.hooks().iter().filter(for_prompt).peekable();
    let called = record.calls.iter().any(|call| record.hook_behind(call).filter(for_prompt).is_some());
    !called && hooks.peek().is_some() && hooks.all(|hook| hook.output.stdout.trim().is_empty())
}

fn failure(hook: &HookRun) -> Cause {
    let (name, ending) = (hook.event.name(), &hook.output.ending);
    let last_words = hook
        .output
        .stderr
        .lines()
        .rfind(|line| !line.trim().is_empty())
        .map(|line| format!(" The last line of its error output: {}.", quote(line)));
    let fix = if ending.overran() { Rule::HookInTime } else { Rule::HookExitZero }.how_to_fix();
    cause(
        &format!("ending {name} {ending}"),
        format!("The {name} hook failed: {ending}.{} {fix}", last_words.unwrap_or_default()),
    )
}

fn cause(key: &str, text: impl Into<String>) -> Cause {
    Cause { text: text.into(), key: Some(key.to_owned()) }
}
