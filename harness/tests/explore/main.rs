//! `explore` finds planted faults, shrinks them to scenarios that fail the same way, and raises no false alarm.

#[allow(dead_code, unused_imports)]
#[path = "../sound/mod.rs"]
mod sound;
#[allow(dead_code)]
#[path = "../cli/support.rs"]
mod support;

use std::fs;

use serde::Deserialize;
use serde_json::Value;
use sound::{Edit, Package};
use support::{conform, report, results, verdicts};

#[derive(Deserialize)]
struct Planted {
    fault: String,
    rules: Vec<String>,
    edits: Vec<Edit>,
}

fn planted() -> Vec<Planted> {
    let mut table: toml::Table = toml::from_str(include_str!("planted.toml")).unwrap();
    table.remove("planted").unwrap().try_into().unwrap()
}

impl Planted {
    fn package(&self) -> Package {
        let package = Package::for_host("kimi");
        self.edits.iter().for_each(|edit| package.edit(edit));
        package
    }

    /// The steps of the shrunk scenario and the seconds that it took, if the fault was found.
    fn found(&self, seed: u32, budget: u32) -> Option<(usize, f64)> {
        let (package, out) = (self.package(), tempfile::tempdir().unwrap());
        let (code, found) = explore(
            &package,
            &["--seed", &seed.to_string(), "--budget", &budget.to_string(), "--out", out.path().to_str().unwrap()],
        );
        let failure = results(&found).iter().find(|result| result["verdict"] == "fail")?;
        assert!(code == 1 && self.rules.iter().any(|rule| failure["rule"] == *rule), "{}: {failure:#}", self.fault);
        let words = shlex::split(failure["rerun"].as_str().unwrap()).unwrap();
        let (code, again) = report(conform(&words[1..].iter().map(String::as_str).collect::<Vec<_>>()));
        assert!(
            code == 1
                && results(&again)
                    .iter()
                    .any(|result| result["rule"] == failure["rule"] && result["message"] == failure["message"])
        );
        let steps =
            fs::read_to_string(failure["detail"]["file"].as_str().unwrap()).unwrap().matches("[[step]]").count();
        Some((steps, found["seconds"].as_f64().unwrap()))
    }
}

fn explore(package: &Package, args: &[&str]) -> (i32, Value) {
    report(conform(&[&["explore", package.path().to_str().unwrap()], args].concat()))
}

#[test]
fn a_planted_fault_is_found_and_shrunk_to_a_scenario_that_fails_the_same_way() {
    assert_eq!(planted()[0].found(1, 600).map(|(steps, _)| steps), Some(3));
}

#[test]
fn a_rule_in_the_baseline_is_known_and_nothing_is_written() {
    let (package, out) = (Package::for_host("kimi"), tempfile::tempdir().unwrap());
    package.edit(&Edit { file: "scripts/hook.py".into(), find: Some("os._exit(0)".into()), put: "os._exit(1)".into() });
    fs::write(out.path().join("known.toml"), "[[baseline]]\nrule = 'hook.exit-zero'\nscenario = 'recall/keywords'\n")
        .unwrap();
    let (config, folder) = (out.path().join("known.toml"), out.path().join("found"));
    let (code, found) = explore(
        &package,
        &[
            "--only",
            "hook.exit-zero",
            "--budget",
            "600",
            "--conversations",
            "2",
            "--seed",
            "1",
            "--config",
            config.to_str().unwrap(),
            "--out",
            folder.to_str().unwrap(),
        ],
    );
    assert_eq!((code, verdicts(&found, "hook.exit-zero"), folder.exists()), (0, vec!["known"], false));
}

#[test]
fn a_search_without_a_finding_says_how_far_it_went_and_claims_no_conformance() {
    let out = tempfile::tempdir().unwrap();
    let mut command = conform(&["explore", "--reference", "--host", "kimi", "--conversations", "2", "--budget", "600"]);
    command.current_dir(out.path());
    let printed = support::stdout(command);
    assert!(printed.contains("nothing found in 2 conversations") && !printed.contains("conformant"), "{printed}");
}

#[test]
#[ignore = "a minute of both cores; run by .ci/run"]
fn a_short_seeded_run_finds_nothing_in_the_adapter_or_the_sound_plugin() {
    for host in ["kimi", "workbuddy"] {
        let (package, options) = (
            Package::for_host(host),
            ["--host", host, "--strict", "--seed", "1", "--budget", "600", "--conversations", "60"],
        );
        for (code, found) in
            [explore(&package, &options), report(conform(&[&["explore", "--reference"][..], &options].concat()))]
        {
            assert_eq!((code, verdicts(&found, "store.no-false-receipt")), (0, vec!["pass"]), "{found:#}");
        }
    }
}

#[test]
#[ignore = "a measurement that takes many minutes"]
fn measure_each_planted_fault_over_ten_seeds() {
    for planted in planted() {
        let (code, _) = report(conform(&["--strict", planted.package().path().to_str().unwrap()]));
        assert_eq!(code, 0, "the built-in suite catches it: {}", planted.fault);
        let found: Vec<(usize, f64)> = (1..=10).filter_map(|seed| planted.found(seed, 60)).collect();
        println!("{}: {} of 10 seeds; steps and seconds: {found:.0?}", planted.fault, found.len());
        assert!(found.len() >= 9 && found.iter().all(|(steps, _)| (3..=6).contains(steps)));
    }
}
