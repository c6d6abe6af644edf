//! The timeline of a step. Hooks and engine calls are bars on one time axis, with a mark for the host's timeout.

use super::evidence::describe_call;
use crate::model::{Ending, StepView};
use crate::text::seconds;
use crate::tr;

pub struct Timeline {
    pub bars: Vec<Bar>,
    /// The length of the axis.
    pub span: String,
}

/// One hook or engine call. Its positions are percentages of the axis.
pub struct Bar {
    pub label: String,
    pub note: String,
    /// A CSS class.
    pub kind: &'static str,
    pub left: f64,
    pub width: f64,
    /// The position of the hook's timeout, if it is within the axis.
    pub limit: Option<f64>,
}

/// The duration from which the axis extends to a hook's timeout. A quicker hook would be invisible at that scale.
const QUICK_MS: u64 = 1000;

impl Timeline {
    pub fn of(step: &StepView) -> Self {
        let took = step.ended_ms.saturating_sub(step.began_ms).max(1);
        let offset = |at_ms: u64| at_ms.saturating_sub(step.began_ms);
        let limits = step
            .hooks
            .iter()
            .filter(|hook| hook.took_ms >= QUICK_MS)
            .map(|hook| offset(hook.began_ms) + hook.limit_ms.min(60_000));
        let span = limits.fold(took, u64::max) * 103 / 100;
        let percent = |ms: u64| (ms as f64 * 1000.0 / span as f64).round() / 10.0;
        let hooks = step.hooks.iter().map(|hook| Bar {
            label: hook.event_name().to_owned(),
            note: tr!(
                "{ending} after {took} ms; the host allows {limit}",
                ending = hook.output.ending,
                took = hook.took_ms,
                limit = seconds(hook.limit_ms)
            ),
            kind: if hook.output.ending == Ending::Exit(0) { "hook" } else { "bad" },
            left: percent(offset(hook.began_ms)),
            width: percent(hook.took_ms),
            limit: Some(offset(hook.began_ms).saturating_add(hook.limit_ms))
                .filter(|limit| *limit <= span)
                .map(percent),
        });
        let calls = step.calls.iter().map(|call| Bar {
            label: crate::text::name_of(call.operation),
            note: describe_call(call),
            kind: if call.fault.is_some() { "fault" } else { "call" },
            left: percent(offset(call.at_ms).min(took)),
            width: percent(call.delay_ms.min(step.ended_ms.saturating_sub(call.at_ms))),
            limit: None,
        });
        let mut bars: Vec<Bar> = hooks.chain(calls).collect();
        bars.sort_by(|a, b| a.left.total_cmp(&b.left));
        Self { bars, span: if span < QUICK_MS { format!("{span} ms") } else { seconds(span) } }
    }
}
