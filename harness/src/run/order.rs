//! The order in which scenarios are played.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::model::Operation;
use crate::scenario::{ScenarioFile, Step};

/// The simplest scenarios of the main features. A fault that breaks much shows in one of them.
const BASICS: [&str; 2] = ["recall/keywords", "store/receipt"];

/// Returns a key that puts `first` and the basics at the start, so that a failure shows early. The longest scenarios
/// follow, so that none of them is left for the end.
pub fn play_order(file: &ScenarioFile, first: &BTreeSet<String>) -> impl Ord + use<> {
    let waiting_ms: u64 = file.scenario.steps().map(|step| step.wait_ms().min(usual_timeout_ms(step))).sum();
    Reverse((first.contains(&file.id), BASICS.contains(&file.id.as_str()), waiting_ms, file.scenario.steps.len()))
}

/// Estimates how long plugins wait for the call that fails in `step`. They wait longest for a write.
fn usual_timeout_ms(step: &Step) -> u64 {
    match step.faults.first().map(|fault| fault.on) {
        Some(Some(Operation::Store) | None) => 18_000,
        Some(Some(Operation::Recall)) => 14_000,
        _ => 10_000,
    }
}
