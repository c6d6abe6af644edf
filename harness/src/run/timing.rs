//! Whether a busy machine could have caused a scenario's failures.

use crate::model::{Rule, StepRecord};
use crate::scenario::Step;

/// A hook that takes at least this long may have been slowed by load, and may have hit one of its own timeouts.
const SLOW_HOOK_MS: u64 = 1000;
/// Load does not make a hook take this long.
const TOO_SLOW_FOR_LOAD_MS: u64 = 5000;
/// The rules that are judged by the clock.
pub const TIMED_RULES: [Rule; 4] = [Rule::HookInTime, Rule::HookBudget, Rule::HookQuick, Rule::McpExits];

/// What part the clock had in a step. A scenario's timing is the greatest of its steps'.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    #[default]
    Normal,
    /// A hook was slow, or the engine answered close to the plugin's budget. Load could change the result.
    Tight,
    /// A hook took longer than any load explains, although the engine answered at once.
    TooSlowForLoad,
}

impl Timing {
    pub fn of(step: &Step, record: &StepRecord) -> Self {
        let slowest_ms = record.hooks().iter().map(|hook| hook.took_ms).max().unwrap_or(0);
        let engine_wait_ms = step.wait_ms();
        if engine_wait_ms == 0 {
            return match slowest_ms {
                ..SLOW_HOOK_MS => Self::Normal,
                SLOW_HOOK_MS..TOO_SLOW_FOR_LOAD_MS => Self::Tight,
                _ => Self::TooSlowForLoad,
            };
        }
        let has_timed_check = step.checks().any(|check| check.get_ref().is_timed());
        let overran = record.hooks().iter().any(|hook| hook.output.ending.overran());
        // On a busy machine, an engine that was just killed may need time to end.
        let left_processes = !record.orphans.is_empty();
        if engine_wait_ms < TOO_SLOW_FOR_LOAD_MS || has_timed_check || overran || left_processes {
            Self::Tight
        } else {
            Self::Normal
        }
    }
}
