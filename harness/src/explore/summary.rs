//! The summary of all generated conversations, which has one finding for each rule.

use std::collections::BTreeMap;

use crate::model::{Finding, Rule, Verdict};

/// The scenario id of the findings in the summary.
const ALL_CONVERSATIONS: &str = "explore";

/// Adds a finding, unless its rule already has one that is at least as severe. `known` are the rules in the baseline.
pub fn add(summary: &mut BTreeMap<Rule, Finding>, finding: Finding, known: &[Rule]) {
    let is_broken = finding.is_broken();
    let mut verdict = finding.verdict;
    let mut message = finding.message;
    if is_broken && known.contains(&finding.rule) {
        verdict = Verdict::Known;
    } else if is_broken {
        message = format!("in a conversation that was not saved: {message}");
    }
    let mut entry = Finding::new(ALL_CONVERSATIONS, finding.rule, finding.level, verdict, message);
    if finding.detail.is_none() {
        entry.caused_by = finding.caused_by;
    }
    if summary.get(&entry.rule).is_none_or(|earlier| severity(&entry) > severity(earlier)) {
        summary.insert(entry.rule, entry);
    }
}

/// Ranks a finding. One that is undetermined only because of another rule ranks just above "not applicable".
fn severity(finding: &Finding) -> (Verdict, u8) {
    if finding.verdict == Verdict::Undetermined && finding.caused_by.is_some() {
        (Verdict::NotApplicable, 1)
    } else {
        (finding.verdict, 0)
    }
}
