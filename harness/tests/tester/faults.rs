//! Every rule is seen to fail.

use respire_conform::model::Rule;

use crate::run::{check_all, conform_in};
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
    check_variants(false, 6);
}

#[test]
#[ignore = "needs `pi` and `bun` on PATH"]
fn every_variant_gets_its_verdict_in_pi_and_bun() {
    check_variants(true, 2);
}

fn check_variants(installed: bool, threads: usize) {
    let mut chosen = variants();
    chosen.retain(|variant| (variant.caught.host == "pi" || variant.bun) == installed);
    check_all(&chosen, threads, |variant| {
        let catch = &variant.caught;
        judge(variant).map_err(|got| {
            format!("{:?} on {}: wanted {} {}, got {got}", variant.fault, catch.host, catch.verdict, catch.rule)
        })
    });
}

fn judge(variant: &Variant) -> Result<(), String> {
    let catch = &variant.caught;
    let report = conform_in(&variant.package(), &catch.host, &["--only", &catch.scenario], variant.bun)?;
    let finding = report.results.iter().find(|finding| finding.rule == catch.rule).ok_or("no finding")?;
    if finding.verdict == catch.verdict { Ok(()) } else { Err(finding.to_string()) }
}
