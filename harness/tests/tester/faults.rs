//! Every rule is seen to fail.

use respire_conform::judge::Rule;

use crate::run::{check_all, conform};
use crate::sound::{Variant, variants};

#[test]
fn every_rule_has_a_variant_that_breaks_it() {
    let variants = variants();
    let breaking =
        || variants.iter().map(|variant| &variant.caught).filter(|catch| ["fail", "warn"].contains(&&*catch.verdict));
    let unproven: Vec<_> = Rule::ALL.iter().filter(|rule| !breaking().any(|catch| catch.rule == **rule)).collect();
    assert!(unproven.is_empty(), "tests/sound/variants.toml has no fault for {unproven:?}");
}

#[test]
fn every_variant_gets_its_verdict() {
    check_all(&variants(), 6, |variant| {
        let catch = &variant.caught;
        judge(variant).map_err(|got| {
            format!("{:?} on {}: wanted {} {}, got {got}", variant.fault, catch.host, catch.verdict, catch.rule)
        })
    });
}

fn judge(variant: &Variant) -> Result<(), String> {
    let catch = &variant.caught;
    let report = conform(&variant.package(), &catch.host, &["--only", &catch.scenario])?;
    let finding = report.results.iter().find(|finding| finding.rule == catch.rule).ok_or("no finding")?;
    if finding.verdict == catch.verdict { Ok(()) } else { Err(finding.to_string()) }
}
