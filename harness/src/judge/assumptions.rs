//! Combining the two plays of a scenario on a host whose behaviour is partly unknown.
//!
//! Such a scenario is played once assuming the worst case, and once assuming the best case. A verdict counts only if
//! both plays agree on it.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Finding, Rule, Verdict};

/// Returns one finding for each rule. Where the two plays differ, it is undetermined and names the `unknowns`.
pub fn reconcile(worst_case: Vec<Finding>, best_case: Vec<Finding>, unknowns: &BTreeSet<String>) -> Vec<Finding> {
    let mut by_rule: BTreeMap<Rule, Vec<Finding>> = BTreeMap::new();
    for finding in worst_case.into_iter().chain(best_case) {
        by_rule.entry(finding.rule).or_default().push(finding);
    }
    let questions = unknowns.iter().map(String::as_str).collect::<Vec<_>>().join("; nor ");
    by_rule.into_values().map(|findings| combine(findings, &questions)).collect()
}

/// `findings` holds one rule's finding from each play, or from the only play that came as far as that rule.
fn combine(mut findings: Vec<Finding>, questions: &str) -> Finding {
    let plays_agree = findings.len() == 2 && findings[0].verdict == findings[1].verdict;
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.verdict));
    let worse = findings.swap_remove(0);
    if plays_agree || worse.verdict == Verdict::Error {
        return worse;
    }
    let message = format!("it is not known {questions}. In the worst case: {}", worse.message);
    let next_step = "Make the plugin work in the worst case too. Or check it by hand in the real host, and accept the \
                     gap with `respire-conform baseline`.";
    Finding {
        next_step: Some(next_step.to_owned()),
        ..Finding::new(&worse.scenario, worse.rule, worse.level, Verdict::Undetermined, message)
    }
}
