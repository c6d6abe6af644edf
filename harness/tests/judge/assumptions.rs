//! A verdict counts only if it is the same in the worst case and in the best case.

use std::collections::BTreeSet;

use respire_conform::judge::reconcile;
use respire_conform::model::Verdict::{Error, Fail, Pass, Undetermined};
use respire_conform::model::{Finding, Rule, Verdict};

use crate::build::finding;

fn combined(worst_case: Option<Verdict>, best_case: Option<Verdict>) -> Finding {
    let findings = |verdict: Option<Verdict>| verdict.map(|verdict| finding("a", Rule::StopAsks, verdict));
    let unknowns = BTreeSet::from(["whether Stop can block".to_owned()]);
    let mut findings = reconcile(Vec::from_iter(findings(worst_case)), Vec::from_iter(findings(best_case)), &unknowns);
    assert_eq!(findings.len(), 1);
    findings.remove(0)
}

#[test]
fn the_same_verdict_in_both_cases_counts() {
    assert_eq!(combined(Some(Pass), Some(Pass)).verdict, Pass);
    assert_eq!(combined(Some(Fail), Some(Fail)).verdict, Fail);
}

#[test]
fn different_verdicts_are_undetermined_and_name_what_is_unknown() {
    for finding in [combined(Some(Fail), Some(Pass)), combined(Some(Pass), Some(Fail)), combined(None, Some(Pass))] {
        assert_eq!(finding.verdict, Undetermined);
        assert!(finding.message.starts_with("it is not known whether Stop can block"), "{}", finding.message);
    }
}

#[test]
fn an_error_of_the_harness_stays_an_error() {
    assert_eq!(combined(Some(Pass), Some(Error)).verdict, Error);
}
