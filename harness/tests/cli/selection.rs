//! Choosing what runs, and what the exit code then says.

use predicates::str::contains;
use respire_conform::model::{Rule, Verdict};

use crate::support::{DEAF, Plugin, RECALLS, conform, stdout};

#[test]
fn only_and_skip_take_rules_scenarios_and_globs() {
    let plugin = Plugin::with_hook(RECALLS);
    let report = plugin.report(&["--only", "recall/key*", "--skip", "hook.*"]);
    let found: Vec<_> = report.run.results.iter().map(|finding| (&*finding.scenario, finding.rule.id())).collect();
    assert_eq!((report.code, found), (0, vec![("recall/keywords", "recall.reaches-model")]));
    let run = plugin.report(&["--only", "recall.nomem"]).run;
    assert!(run.results.iter().all(|finding| finding.rule.id() == "recall.nomem"));
    assert_eq!(run.scenarios[0].id, "recall/nomem");
}

#[test]
fn a_pattern_that_matches_nothing_is_an_error() {
    let plugin = Plugin::with_hook(RECALLS);
    for flag in ["--only", "--skip"] {
        plugin.conform(&[flag, "recall.nomen"]).assert().code(2).stderr(contains("did you mean `recall.nomem`?"));
    }
}

#[test]
fn a_broken_should_fails_only_a_strict_run() {
    let plugin = Plugin::with_hook(RECALLS);
    plugin.report(&["--only", "recall.score"]).assert_result(0, "recall.score", Verdict::Warn);
    assert_eq!(plugin.report(&["--only", "recall.score", "--strict"]).code, 1);
}

#[test]
fn a_run_that_checks_nothing_gives_no_verdict() {
    let plugin = Plugin::with_hook(RECALLS);
    plugin.conform(&["--only", "recall.fallback"]).assert().code(3).stdout(contains("nothing was checked"));
    plugin.conform(&["--only", "recall/keywords", "--skip", "recall/*"]).assert().code(3);
}

#[test]
fn silence_after_a_failed_control_is_undetermined_and_names_the_root() {
    let report = Plugin::with_hook(DEAF).report(&["--only", "recall.nomem"]);
    let finding = report.finding("recall.nomem");
    assert_eq!((report.code, finding.verdict), (3, Verdict::Undetermined));
    assert_eq!(finding.caused_by.map(Rule::id), Some("recall.reaches-model"));
}

#[test]
fn lists_name_rules_scenarios_and_how_well_each_host_is_known() {
    assert!(
        stdout(&mut conform(&["list", "rules"]))
            .lines()
            .any(|line| line.starts_with("store.once") && line.contains("MUST"))
    );
    assert!(stdout(&mut conform(&["list", "scenarios"])).lines().count() >= 40);
    let hosts = stdout(&mut conform(&["list", "hosts"]));
    assert!(hosts.contains("known from runs of 2.11.1") && hosts.contains("plugins' claims about 0.5.x"), "{hosts}");
}
