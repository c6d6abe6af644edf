//! Choosing what runs, and what the exit code then says.

use predicates::str::contains;

use crate::support::{DEAF, Plugin, RECALLS, conform, results, stdout, verdicts};

#[test]
fn only_and_skip_take_rules_scenarios_and_globs() {
    let plugin = Plugin::with_hook(RECALLS);
    let (code, report) = plugin.report(&["--only", "recall/key*", "--skip", "hook.*"]);
    let found: Vec<_> = results(&report)
        .iter()
        .map(|result| (result["scenario"].as_str().unwrap(), result["rule"].as_str().unwrap()))
        .collect();
    assert_eq!((code, found), (0, vec![("recall/keywords", "recall.reaches-model")]));
    let (_, report) = plugin.report(&["--only", "recall.nomem"]);
    assert!(
        results(&report).iter().all(|result| result["rule"] == "recall.nomem")
            && report["scenarios"][0]["id"] == "recall/nomem"
    );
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
    let (code, report) = plugin.report(&["--only", "recall.score"]);
    assert_eq!((code, verdicts(&report, "recall.score")), (0, vec!["warn"]));
    assert_eq!(plugin.report(&["--only", "recall.score", "--strict"]).0, 1);
}

#[test]
fn a_run_that_checks_nothing_gives_no_verdict() {
    let plugin = Plugin::with_hook(RECALLS);
    plugin.conform(&["--only", "recall.fallback"]).assert().code(3).stdout(contains("nothing was checked"));
    plugin.conform(&["--only", "recall/keywords", "--skip", "recall/*"]).assert().code(3);
}

#[test]
fn silence_after_a_failed_control_is_undetermined_and_names_the_root() {
    let (code, report) = Plugin::with_hook(DEAF).report(&["--only", "recall.nomem"]);
    let result = &results(&report)[0];
    assert_eq!(
        (code, &result["verdict"], &result["caused_by"]),
        (3, &"undetermined".into(), &"recall.reaches-model".into())
    );
}

#[test]
fn lists_name_rules_scenarios_and_how_well_each_host_is_known() {
    assert!(
        stdout(conform(&["list", "rules"])).lines().any(|line| line.starts_with("store.once") && line.contains("MUST"))
    );
    assert!(stdout(conform(&["list", "scenarios"])).lines().count() >= 40);
    let hosts = stdout(conform(&["list", "hosts"]));
    assert!(hosts.contains("known from runs of 2.1.0") && hosts.contains("plugins' claims about 0.5.x"), "{hosts}");
}
