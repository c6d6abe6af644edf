//! Root causes: when one fault breaks many rules, a report shows it once, under the most basic of those rules.

use std::collections::{BTreeMap, BTreeSet};

use super::causes;
use crate::model::{Finding, Rule, Verdict};

/// The rules that others depend on, most basic first.
const BASIC_RULES: [Rule; 9] = [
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

/// Sets `caused_by` of each failure to the most basic broken rule that has the same cause.
pub fn link_to_roots(findings: &mut [Finding]) {
    let roots = root_of_each_cause(findings);
    let mut root_of_rule: BTreeMap<Rule, Option<Rule>> = BTreeMap::new();
    for finding in findings.iter_mut().filter(|finding| finding.is_broken()) {
        let root = cause_key(finding).and_then(|key| roots.get(key).copied());
        finding.caused_by = root.filter(|root| *root != finding.rule);
        root_of_rule.entry(finding.rule).or_insert(finding.caused_by);
    }
    // After a failed control, a finding names the control's rule. That rule's failure may have a deeper root.
    for finding in findings.iter_mut().filter(|finding| finding.verdict == Verdict::Undetermined) {
        if let Some(rule) = finding.caused_by
            && let Some(Some(root)) = root_of_rule.get(&rule)
        {
            finding.caused_by = Some(*root);
        }
    }
}

/// Returns, for each cause's key, the most basic rule that this cause breaks.
fn root_of_each_cause(findings: &[Finding]) -> BTreeMap<String, Rule> {
    let passed: BTreeSet<Rule> =
        findings.iter().filter(|finding| finding.verdict == Verdict::Pass).map(|finding| finding.rule).collect();
    let mut roots = BTreeMap::new();
    for rule in BASIC_RULES {
        for finding in findings.iter().filter(|finding| finding.rule == rule && finding.is_broken()) {
            let Some(key) = cause_key(finding) else { continue };
            // A hook can be silent for many reasons. It is one common cause only if the rule never passed.
            if key != causes::SILENT || !passed.contains(&rule) {
                roots.entry(key.to_owned()).or_insert(rule);
            }
        }
    }
    roots
}

fn cause_key(finding: &Finding) -> Option<&str> {
    finding.cause.as_ref()?.key.as_deref()
}
