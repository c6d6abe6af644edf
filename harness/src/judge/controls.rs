//! Which checks depend on a control, and whether a step's faults took effect.
//!
//! Many checks hold when a plugin does nothing at all. Such a check proves something only if the feature that it is
//! about works, and if the trouble that it is about really happened.

use crate::model::{FaultKind, StepRecord};
use crate::scenario::{Check, Step};
use crate::text::name_of;

/// Whether `check` means nothing once `control` has failed.
pub fn guards(control: &Check, check: &Check) -> bool {
    use Check::*;
    match control {
        Logged => matches!(check, Logged | LogWithin(_) | NotLogged),
        Reminded => matches!(check, Reminded | NotReminded | Reminders(_) | ReminderNotRecalled),
        Reviews(_) => matches!(check, Reviews(_) | NotReminded),
        AtMostHits(_) => matches!(check, AtMostHits(_) | Shown(_) | Hidden(_)),
        Injected(_) => matches!(check, Injected(_)),
        _ => true,
    }
}

/// Whether a failure of `control` leaves it open that the plugin does anything at all.
pub fn guards_invariants(control: &Check) -> bool {
    guards(control, &Check::TurnGoesOn)
}

/// Whether `check` holds only if the plugin was seen to do the right thing. Such a pass stands after any control.
pub fn needs_evidence(check: &Check) -> bool {
    use Check::*;
    matches!(
        check,
        Recalled(_)
            | Shown(_)
            | TitlesOnly(_)
            | Scores(_)
            | Stored(_)
            | Receipt
            | Candidates
            | ForcedWrite
            | InstallCommand
            | RulesGiven
            | Reminded
            | EngineAt(_)
            | Logged
            | Served(_)
            | Injected(true)
            | ProfileGiven
            | Captured(_)
            | Committed(_)
            | Hears(_)
            | ToolRedirected
            | ToolsReach(_)
    )
}

/// Says so if the step sets faults and none of them took effect.
pub fn missed_fault(step: &Step, record: &StepRecord) -> Option<String> {
    let fault = step.faults.first()?;
    // A forced write is the way round a slow duplicate check, so escaping that fault is what such a step tests.
    let slows_check = step.faults.iter().any(|fault| matches!(fault.kind, FaultKind::SlowDuplicateCheck(_)));
    if record.calls.iter().any(|call| call.fault.is_some() || (slows_check && call.forced)) {
        return None;
    }
    let kind = name_of(fault.kind);
    Some(format!(
        "the fault `{kind}` never took effect: the plugin made no call that it applies to, or this engine cannot have it"
    ))
}
