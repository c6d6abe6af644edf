//! Relating findings to each other: across the readings of an unknown host, and to their root cause.

use std::collections::{BTreeMap, BTreeSet};

use super::causes;
use crate::model::{Finding, Rule, Verdict};

/// The rules that others depend on, most basic first.
const FOUNDATIONS: [Rule; 9] = [
    Rule::PackageHooks,
    Rule::PackageRootUntouched,
    Rule::HookExitZero,
    Rule::HookInTime,
    Rule::HookOutputUnderstood,
    Rule::HookNeverBlocks,
    Rule::RecallReachesModel,
    Rule::StoreExact,
    Rule::StopAsks,
];

/// One finding a rule from those of both readings; where they differ, it is undetermined.
pub fn reconcile(harsh: Vec<Finding>, kind: Vec<Finding>, unknowns: &BTreeSet<String>) -> Vec<Finding> {
    let mut pairs: BTreeMap<Rule, Vec<Finding>> = BTreeMap::new();
    harsh.into_iter().chain(kind).for_each(|finding| pairs.entry(finding.rule).or_default().push(finding));
    let questions = unknowns.iter().map(String::as_str).collect::<Vec<_>>().join("; nor ");
    let settle = |mut pair: Vec<Finding>| {
        let agree = pair.len() == 2 && pair[0].verdict == pair[1].verdict;
        pair.sort_by_key(|finding| std::cmp::Reverse(finding.verdict));
        let worse = pair.swap_remove(0);
        if agree || worse.verdict == Verdict::Error {
            return worse;
        }
        let message = format!("it is not known {questions}. In the worst case: {}", worse.message);
        Finding::new(&worse.scenario, worse.rule, worse.level, Verdict::Undetermined, message)
    };
    pairs.into_values().map(settle).collect()
}

/// Points each failure at the most basic broken rule with the same cause, so that a report shows that cause once.
pub fn link_to_roots(findings: &mut [Finding]) {
    let key =
        |finding: &Finding| finding.cause.as_ref().and_then(|cause| cause.key.clone()).filter(|_| finding.is_broken());
    let rank = |rule: Rule| FOUNDATIONS.iter().position(|foundation| *foundation == rule);
    let ever_holds: BTreeSet<Rule> =
        findings.iter().filter(|finding| finding.verdict == Verdict::Pass).map(|finding| finding.rule).collect();
    let mut roots: BTreeMap<String, Rule> = BTreeMap::new();
    for (key, rule) in findings.iter().filter_map(|finding| Some((key(finding)?, finding.rule))) {
        let explains = rank(rule).is_some() && (key != causes::SILENT || !ever_holds.contains(&rule));
        if explains && roots.get(&key).is_none_or(|root| rank(rule) < rank(*root)) {
            roots.insert(key, rule);
        }
    }
    // A failed control names its own rule, whose failure may have a deeper root.
    let mut deeper: BTreeMap<Rule, Option<Rule>> = BTreeMap::new();
    for finding in findings.iter_mut().filter(|finding| finding.is_broken()) {
        finding.caused_by = key(finding).and_then(|key| roots.get(&key).copied()).filter(|root| *root != finding.rule);
        deeper.entry(finding.rule).or_insert(finding.caused_by);
    }
    for finding in findings.iter_mut().filter(|finding| finding.verdict == Verdict::Undetermined) {
        finding.caused_by = finding.caused_by.map(|rule| deeper.get(&rule).copied().flatten().unwrap_or(rule));
    }
}
