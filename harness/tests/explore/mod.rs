//! `explore` finds planted faults, shrinks them to scenarios that fail the same way, and raises no false alarm.

use std::fs;

use assert_cmd::Command;
use respire_conform::model::{Finding, Rule, Verdict};
use serde::Deserialize;

use crate::support::good_plugin::{Edit, Package};
use crate::support::{conform, report, rerun, stdout};

/// A row of `planted.toml`.
#[derive(Deserialize)]
struct Planted {
    fault: String,
    rules: Vec<Rule>,
    edits: Vec<Edit>,
}

fn planted() -> Vec<Planted> {
    let mut table: toml::Table = toml::from_str(include_str!("planted.toml")).unwrap();
    table.remove("planted").unwrap().try_into().unwrap()
}

impl Planted {
    fn package(&self) -> Package {
        Package::for_host("kimi").with_edits(&self.edits)
    }

    /// Searches for the fault. If it is found, returns the steps of the shrunk scenario and the seconds of the search.
    fn search(&self, seed: u32, budget: u32) -> Option<(usize, f64)> {
        let package = self.package();
        let out = tempfile::tempdir().unwrap();
        let mut command = explore(&package, &["--seed", &seed.to_string(), "--budget", &budget.to_string()]);
        let found = report(command.arg("--out").arg(out.path()));
        let failure = found.first_failure()?;
        assert!(found.code == 1 && self.rules.contains(&failure.rule), "{}: {found}", self.fault);

        let again = report(&mut rerun(failure));
        let is_same = |finding: &Finding| finding.rule == failure.rule && finding.message == failure.message;
        assert!(again.code == 1 && again.run.results.iter().any(is_same), "{again}");
        let scenario = fs::read_to_string(&failure.detail.as_ref().unwrap().file).unwrap();
        Some((scenario.matches("[[step]]").count(), found.run.seconds))
    }
}

fn explore(package: &Package, options: &[&str]) -> Command {
    let mut command = conform(&["explore"]);
    command.arg(package.path()).args(options);
    command
}

#[test]
fn a_planted_fault_is_found_and_shrunk_to_a_scenario_that_fails_the_same_way() {
    assert_eq!(planted()[0].search(1, 600).map(|(steps, _)| steps), Some(3));
}

#[test]
fn a_rule_in_the_baseline_is_known_and_nothing_is_written() {
    let package = Package::for_host("kimi");
    package.replace("scripts/hook.py", "os._exit(0)", "os._exit(1)");
    let scratch = tempfile::tempdir().unwrap();
    let config = scratch.path().join("known.toml");
    fs::write(&config, "[[baseline]]\nrule = 'hook.exit-zero'\nscenario = 'recall/keywords'\n").unwrap();
    let out = scratch.path().join("found");

    let options = ["--only", "hook.exit-zero", "--budget", "600", "--conversations", "2", "--seed", "1"];
    let found = report(explore(&package, &options).arg("--config").arg(config).arg("--out").arg(&out));
    found.assert_result(0, "hook.exit-zero", Verdict::Known);
    assert!(!out.exists());
}

#[test]
fn a_search_without_a_finding_says_how_far_it_went_and_claims_no_conformance() {
    let out = tempfile::tempdir().unwrap();
    let mut command = conform(&["explore", "--reference", "--host", "kimi", "--conversations", "2", "--budget", "600"]);
    let printed = stdout(command.current_dir(out.path()));
    assert!(printed.contains("nothing found in 2 conversations") && !printed.contains("conformant"), "{printed}");
}

#[test]
#[ignore = "takes a minute on both cores; run by .ci/run"]
fn a_short_seeded_run_finds_nothing_in_the_adapter_or_the_good_plugin() {
    for host in ["kimi", "workbuddy"] {
        let package = Package::for_host(host);
        for mut command in [explore(&package, &[]), conform(&["explore", "--reference"])] {
            command.args(["--host", host, "--strict", "--seed", "1", "--budget", "600", "--conversations", "60"]);
            report(&mut command).assert_result(0, "store.no-false-receipt", Verdict::Pass);
        }
    }
}

#[test]
#[ignore = "a measurement that takes many minutes"]
fn measure_each_planted_fault_over_ten_seeds() {
    for planted in planted() {
        let package = planted.package();
        let suite = report(conform(&["--strict"]).arg(package.path()));
        assert_eq!(suite.code, 0, "the built-in suite catches it: {}", planted.fault);
        let found: Vec<(usize, f64)> = (1..=10).filter_map(|seed| planted.search(seed, 60)).collect();
        println!("{}: {} of 10 seeds; steps and seconds: {found:.0?}", planted.fault, found.len());
        assert!(found.len() >= 9 && found.iter().all(|(steps, _)| (3..=6).contains(steps)));
    }
}
