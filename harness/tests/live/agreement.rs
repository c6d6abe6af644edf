//! The good plugin and its faulty variants get the same verdicts live as emulated, wherever both can judge.

use respire_conform::model::{PACKAGE_SCENARIO, Verdict};

use super::{live_hosts, play};
use crate::support::Report;
use crate::support::good_plugin::{self, Package};
use crate::support::variants::variants;

/// Scenarios that cover the loading, the start of a session, a recall, a store, the end of a turn and a failing engine.
const MAIN_SCENARIOS: [&str; 6] = [
    PACKAGE_SCENARIO,
    "session/rules-on-resume",
    "recall/keywords",
    "store/receipt",
    "stop/every-turn",
    "degrade/crash",
];

/// The result of playing one plugin in the real host and in the emulation.
struct Comparison {
    /// How many findings have the same verdict in both.
    equal: usize,
    differences: Vec<String>,
    live: Report,
}

fn compare(package: &Package, host: &str, scenarios: &[&str]) -> Comparison {
    let emulated = play(package.path(), host, scenarios, false);
    let live = play(package.path(), host, scenarios, true);
    let runs_away = emulated.verdicts("hook.bounded").contains(&Verdict::Fail);
    let mut equal = 0;
    let mut differences = Vec::new();
    for finding in &emulated.run.results {
        let real = live.finding_in(&finding.scenario, finding.rule.id());
        match (finding.verdict, real.map(|real| (real.verdict, &real.message))) {
            // A hook that prints without end crashes the real host, which then judges nothing.
            (_, Some((Verdict::Error, why))) if runs_away && why.contains("the real host ended") => {}
            (Verdict::NotApplicable, Some(_)) | (_, Some((Verdict::NotApplicable, _))) => {}
            (verdict, Some((real, _))) if verdict == real => equal += 1,
            // The emulation is in doubt about its host, or it stopped a hook that ran away.
            (Verdict::Undetermined, Some((real, _))) if real != Verdict::Error => {}
            (verdict, real) => differences.push(format!(
                "{host}, {} in {}: emulated {verdict:?} ({}), live {real:?}",
                finding.rule, finding.scenario, finding.message
            )),
        }
    }
    Comparison { equal, differences, live }
}

#[test]
#[ignore = "needs real hosts"]
fn the_good_plugin_gets_the_same_verdicts() {
    compare_good_plugin(&[]);
}

/// The short form of the test above, for CI.
#[test]
#[ignore = "needs real hosts"]
fn the_main_scenarios_get_the_same_verdicts() {
    compare_good_plugin(&MAIN_SCENARIOS);
}

fn compare_good_plugin(scenarios: &[&str]) {
    for host in live_hosts() {
        assert!(good_plugin::hosts().contains(&host));
        let Comparison { equal, differences, .. } = compare(&Package::for_host(&host), &host, scenarios);
        println!("{host}: {equal} equal findings");
        assert!(equal > 0 && differences.is_empty(), "{}", differences.join("\n"));
    }
}

#[test]
#[ignore = "needs real hosts"]
fn the_variants_get_the_same_verdicts() {
    let mut all_differences = Vec::new();
    for host in live_hosts() {
        let mut compared = 0;
        let mut findings = 0;
        let mut caught_live = 0;
        for variant in variants() {
            let expected = &variant.caught;
            if expected.scenario == PACKAGE_SCENARIO || !(expected.host == host || variant.is_portable()) {
                continue;
            }
            let Comparison { equal, differences, live } =
                compare(&variant.package_for(&host), &host, &[&expected.scenario]);
            compared += usize::from(equal > 0);
            findings += equal;
            let real = live.finding_in(&expected.scenario, expected.rule.id());
            caught_live += usize::from(real.is_some_and(|real| real.verdict == expected.verdict));
            println!("{host}, {}: {equal} equal findings, different: {differences:?}", variant.fault);
            all_differences.extend(differences.iter().map(|difference| format!("{}: {difference}", variant.fault)));
        }
        println!("{host}: {compared} variants, {findings} equal findings, {caught_live} show their verdict live");
        assert!(caught_live > 0, "{host}");
    }
    assert!(all_differences.is_empty(), "{}", all_differences.join("\n"));
}
