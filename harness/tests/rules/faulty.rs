//! Every rule catches a faulty variant, and every variant is caught for its own fault.

use respire_conform::model::{Rule, Verdict};

use super::needs_hosts;
use super::play::play_with_bun;
use crate::support::variants::{Variant, variants};
use crate::{Tests, test};

pub fn add_tests(tests: &mut Tests) {
    tests.short.push(test("every_rule_has_a_variant_that_breaks_it", every_rule_has_a_variant_that_breaks_it));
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
}
