//! The checks that cannot pass in a real host, which hides its hook runs. A violation that is visible still counts.

use super::check_result::CheckResult;
use super::checks::PlayedStep;
use crate::model::{EngineCall, Feature, LoadedPlugin, Operation, Rule, StepRecord};
use crate::scenario::Check;

fn not_applicable(what: &str) -> CheckResult {
    CheckResult::NotApplicable(format!("a real host does not show {what}"))
}

/// Whether the host hid the hook runs of this step.
pub fn hooks_are_hidden(record: &StepRecord) -> bool {
    record.observed.hooks.is_none() && record.observed.server.is_none()
}

/// Returns the engine calls that certainly came from hooks.
///
/// A real host also starts the plugin's MCP servers, which may ask the engine for its status.
pub fn hook_calls<'a>(record: &'a StepRecord, plugin: &LoadedPlugin) -> impl Iterator<Item = &'a EngineCall> {
    let servers_may_call = hooks_are_hidden(record) && !plugin.servers.is_empty();
    let is_about_memories = |call: &EngineCall| {
        matches!(call.operation, Operation::Recall | Operation::Lookup | Operation::Store) || !call.messages.is_empty()
    };
    record.calls.iter().filter(move |call| !servers_may_call || is_about_memories(call))
}

/// Returns "not applicable" if the host hid what the invariant `rule` is about.
pub fn invariant(rule: Rule, record: &StepRecord) -> Option<CheckResult> {
    let what = match rule {
        Rule::HookExitZero => "a hook's exit code",
        Rule::HookInTime => "how long a hook ran",
        Rule::HookOutputUnderstood => "what a hook printed",
        Rule::HookBounded if record.overflow.is_none() => "how much a hook printed",
        _ => return None,
    };
    if hooks_are_hidden(record) { Some(not_applicable(what)) } else { None }
}

/// Changes a result to "not applicable" if it is a pass that depends on hidden hook runs, or if the host never gave the
/// prompt to the plugin.
pub fn downgrade_unobserved(check_result: CheckResult, check: &Check, played: PlayedStep) -> CheckResult {
    let record = played.record();
    if let Some(why) = &record.observed.withheld
        && !matches!(&check_result, CheckResult::Broken(violation) if violation.seen)
    {
        return CheckResult::NotApplicable(why.clone());
    }
    let took_ms = record.ended_ms.saturating_sub(record.began_ms);
    let what = match check {
        Check::TurnGoesOn if played.criteria.plugin.hooks.iter().any(|hook| hook.timeout_ms <= took_ms) => {
            "whether a hook ran into its limit"
        }
        Check::RootUntouched | Check::ShippedFilesKept if played.criteria.host.info().has(Feature::ReadOnlyCopy) => {
            "an attempt to write into its read-only copy of the plugin"
        }
        Check::Inactive => "what a hook printed",
        Check::Logged => "which events had a hook run",
        Check::Reviews(1..) => "how long a hook held the turn",
        _ => return check_result,
    };
    if hooks_are_hidden(record) && matches!(check_result, CheckResult::Held(_)) {
        not_applicable(what)
    } else {
        check_result
    }
}
