//! Whether a busy machine could have caused a scenario's failures.

use crate::model::{Finding, Rule, StepRecord};
use crate::scenario::Step;

/// A hook that takes at least this long may have been slowed by load, and may have hit one of its own timeouts.
const SLOW_HOOK_MS: u64 = 1000;
/// Load does not make a hook take this long.
const TOO_SLOW_FOR_LOAD_MS: u64 = 5000;
/// The rules that are judged by the clock.
const TIMED_RULES: [Rule; 4] = [Rule::HookInTime, Rule::HookBudget, Rule::HookQuick, Rule::McpExits];

/// What part the clock had in a scenario.
#[derive(Default)]
pub struct Timing {
    /// The number of the first step in which a hook was slow, or the engine answered close to the plugin's budget.
    first_tight_step: Option<usize>,
    /// Whether the host ended a hook, which may then have had no time to end its children.
    hook_overran: bool,
    /// Whether a hook took longer than any load explains, although the engine answered at once.
    too_slow_for_load: bool,
}

impl Timing {
    /// Notes the step with this number, which counts from 1.
    pub fn note(&mut self, number: usize, step: &Step, record: &StepRecord) {
        let slowest_ms = record.all_hooks().map(|hook| hook.took_ms).max().unwrap_or(0);
        let overran = record.all_hooks().any(|hook| hook.output.ending.overran());
        let is_tight = match step.wait_ms() {
            0 => slowest_ms >= SLOW_HOOK_MS || overran,
            1..TOO_SLOW_FOR_LOAD_MS => true,
            _ => overran || step.checks().any(|check| check.get_ref().is_timed()),
        };
        if is_tight && self.first_tight_step.is_none_or(|first| number < first) {
            self.first_tight_step = Some(number);
        }
        self.hook_overran |= overran;
        self.too_slow_for_load |= step.wait_ms() == 0 && slowest_ms >= TOO_SLOW_FOR_LOAD_MS;
    }

    /// Whether load could be the cause of `finding`, which is worse than a pass.
    pub fn could_explain(&self, finding: &Finding) -> bool {
        if self.too_slow_for_load {
            return false;
        }
        if finding.is_broken() && TIMED_RULES.contains(&finding.rule) {
            return true;
        }
        // A process counts as left behind only after it has had all the time that it needs to end.
        if finding.rule == Rule::HookNoOrphans && !self.hook_overran {
            return false;
        }
        let step = finding.detail.as_ref().map(|detail| detail.step.number);
        self.first_tight_step.is_some_and(|first| step.is_none_or(|step| step >= first))
    }
}
