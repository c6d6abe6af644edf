//! What cannot be judged where hook runs are not observed, as in a real host. A breach that shows all the same stands.

use super::check_result::CheckResult;
use super::checks::PlayedStep;
use crate::model::{EngineCall, Feature, LoadedPlugin, Operation, Rule, StepRecord};
use crate::scenario::Check;

fn not_applicable(what: &str) -> CheckResult {
    CheckResult::NotApplicable(format!("a real host does not show {what}"))
}

pub fn blind(record: &StepRecord) -> bool {
    record.observed.hooks.is_none() && record.observed.server.is_none()
}

/// The calls that are surely the hooks'. A real host also starts the plugin's MCP servers, which may probe the engine.
pub fn hook_calls<'a>(record: &'a StepRecord, plugin: &LoadedPlugin) -> impl Iterator<Item = &'a EngineCall> {
    let beside_servers = blind(record) && !plugin.servers.is_empty();
    let is_about_memories = |call: &EngineCall| {
        matches!(call.operation, Operation::Recall | Operation::Lookup | Operation::Store) || !call.messages.is_empty()
    };
    record.calls.iter().filter(move |call| !beside_servers || is_about_memories(call))
}

/// The ruling on an invariant that this step cannot show.
pub fn invariant(rule: Rule, record: &StepRecord) -> Option<CheckResult> {
    let what = match rule {
        Rule::HookExitZero => "a hook's exit code",
        Rule::HookInTime => "how long a hook ran",
        Rule::HookOutputUnderstood => "what a hook printed",
        Rule::HookBounded if record.overflow.is_none() => "how much a hook printed",
        _ => return None,
    };
    blind(record).then(|| not_applicable(what))
}

/// Withdraws a pass that rests on hook runs, and a verdict on a prompt that the host kept from the plugin.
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
    if blind(record) && matches!(check_result, CheckResult::Held(_)) { not_applicable(what) } else { check_result }
}
