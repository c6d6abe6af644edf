//! Controls: the checks that prove that a scenario tests anything.
//!
//! Many checks hold when a plugin does nothing at all. Such a check proves something only if the feature that it is
//! about works, and if the engine's fault really happened.

use crate::model::{FaultKind, StepRecord};
use crate::scenario::{Check, Step};
use crate::text::name_of;

/// Whether `check` depends on `control`, so that it proves nothing after that control has failed.
pub fn guards(control: &Check, check: &Check) -> bool {
    use Check::*;
    match control {
        Logged => matches!(check, Logged | LogWithin(_) | NotLogged),
        Reminded => matches!(check, Reminded | NotReminded | Reminders(_) | ReminderNotRecalled | Followed),
        Reviews(_) => matches!(check, Reviews(_) | NotReminded),
        AtMostHits(_) => matches!(check, AtMostHits(_) | Shown(_) | Hidden(_)),
        Injected(_) => matches!(check, Injected(_)),
        _ => true,
    }
}

/// Whether the invariants depend on `control`. They do if its failure could mean that the plugin does nothing at all.
pub fn guards_invariants(control: &Check) -> bool {
    guards(control, &Check::TurnGoesOn)
}

/// Whether `check` holds only if the plugin really did the right thing. Such a pass counts even after a failed control.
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
            | ToolDenied
            | Findable(_)
            | ToolsReach(_)
    )
}

/// Returns an explanation if the step gives the engine faults, and none of them took effect.
pub fn missed_fault(step: &Step, record: &StepRecord) -> Option<String> {
    let fault = step.faults.first()?;
    // A forced write skips the duplicate check. A step that makes that check slow tests exactly this.
    let slows_check = step.faults.iter().any(|fault| matches!(fault.kind, FaultKind::SlowDuplicateCheck(_)));
    if record.calls.iter().any(|call| call.fault.is_some() || (slows_check && call.forced)) {
        return None;
    }
    let kind = name_of(fault.kind);
    Some(format!(
        "the fault `{kind}` never took effect: the plugin made no call that it applies to, or this engine cannot have it"
    ))
}
