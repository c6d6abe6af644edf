//! Every rule catches a faulty variant, and every variant is caught for its own fault.

use respire_conform::model::{Finding, Rule, Verdict};

use super::needs_hosts;
use super::play::play_with_bun;
use crate::support::variants::{ExpectedCause, Variant, variants};
use crate::{Tests, test};

pub fn add_tests(tests: &mut Tests) {
    tests.short.push(test("every_rule_has_a_variant_that_breaks_it", every_rule_has_a_variant_that_breaks_it));
    tests.short.push(test("nine_in_ten_reports_name_the_fault", nine_in_ten_reports_name_the_fault));
    for variant in variants() {
        let name = format!("variant::{}::{}::{}", variant.caught.rule, variant.caught.host, variant.fault);
        if variant.caught.host == "pi" || variant.bun || variant.old_python {
            tests.long.push(needs_hosts(test(name, move || check(&variant))));
        } else {
            tests.short.push(test(name, move || check(&variant)));
        }
    }
}

fn every_rule_has_a_variant_that_breaks_it() {
    let mut unbroken = Rule::ALL.to_vec();
    for variant in variants() {
        if matches!(variant.caught.verdict, Verdict::Fail | Verdict::Warn) {
            unbroken.retain(|rule| *rule != variant.caught.rule);
        }
    }
    assert!(unbroken.is_empty(), "tests/fixtures/good_plugin/variants.toml has no fault for {unbroken:?}");
}

/// Counts the rows. Each row's own test checks that its report says what the row states.
fn nine_in_ten_reports_name_the_fault() {
    let causes: Vec<ExpectedCause> = variants().into_iter().filter_map(|variant| variant.cause).collect();
    let named = causes.iter().filter(|cause| cause.is_named()).count();
    assert!(named * 10 >= causes.len() * 9, "only {named} of {} reports name the fault", causes.len());
}

fn check_cause(variant: &Variant, finding: &Finding) {
    let expected = variant.cause.as_ref().expect("the row needs a `cause`");
    let cause = finding.likely_cause();
    let advice = finding.how_to_fix().unwrap_or_default();
    let shown = format!("the report says {:?}, with the cause {cause:?} and the advice {advice:?}", finding.message);
    match expected.evidence.as_ref().or(expected.symptom.as_ref()) {
        Some(part) => assert!(cause.is_some_and(|cause| cause.contains(part)), "no cause with {part:?}: {shown}"),
        None => assert!(cause.is_none(), "the row expects no likely cause: {shown}"),
    }
    if let Some(part) = &expected.advice {
        assert!(advice.contains(part), "no advice with {part:?}: {shown}");
    }
}

fn check(variant: &Variant) {
    let expected = &variant.caught;
    let package = variant.package_for(&expected.host);
    let report = play_with_bun(&package, &expected.host, &["--only", &expected.scenario], variant.bun);
    let finding = report.finding(expected.rule.id());
    assert_eq!(finding.verdict, expected.verdict, "{report}");

    let message = &finding.message;
    match variant.reason.as_deref() {
        None | Some("") => assert!(expected.verdict == Verdict::Pass, "the row needs a `reason` from {message:?}"),
        Some(reason) => assert!(message.contains(reason), "the reason {reason:?} is not in {message:?}"),
    }
    if finding.is_broken() {
        check_cause(variant, finding);
    }
}
