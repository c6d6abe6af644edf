//! Findings during a run, `--fail-fast`, `--failed`, `--watch`, and a baseline from a saved report.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use crate::support::good_plugin::Package;
use crate::support::{PROGRAM, Report, conform, report, stderr, stdout};

const SOUND: &str = "def recall(settings: Settings, text: str) -> str:\n";
const DEAF: &str = "def recall(settings: Settings, text: str) -> str:\n    return ''\n";

fn deaf_plugin() -> Package {
    let package = Package::for_host("kimi");
    package.replace("scripts/recall.py", SOUND, DEAF);
    package
}

fn run(package: &Package, options: &[&str]) -> Report {
    report(conform(options).arg(package.path()))
}

fn played(report: &Report) -> Vec<&str> {
    report.run.scenarios.iter().map(|scenario| scenario.id.as_str()).collect()
}

#[test]
fn fail_fast_stops_at_the_first_new_failure_and_leaves_the_baseline_alone() {
    let package = deaf_plugin();
    package.add("respire-conform.toml", "[[baseline]]\nrule = 'recall.sentences'\nscenario = 'recall/sentence-path'\n");
    let report = run(&package, &["--fail-fast", "--jobs", "1", "--only", "recall/*"]);
    assert_eq!((report.code, report.first_failure().unwrap().rule.id()), (1, "recall.reaches-model"));
    assert!(report.run.partial && report.run.stale.is_empty());
    assert_eq!(played(&report), ["recall/keywords"]);
}

#[test]
fn fail_fast_goes_on_after_a_known_failure() {
    let package = deaf_plugin();
    let only = ["--only", "recall/keywords", "--only", "store/emoji", "--jobs", "1"];
    conform(&["baseline"]).arg(package.path()).args(only).assert().success();
    let report = run(&package, &[&["--fail-fast"], &only[..]].concat());
    assert_eq!((report.code, played(&report).len()), (0, 2), "{report}");
}

#[test]
fn a_finding_is_printed_before_the_report() {
    let package = deaf_plugin();
    let text =
        stdout(conform(&["--only", "recall/keywords", "--only", "store/emoji", "--jobs", "1"]).arg(package.path()));
    assert!(text.starts_with("found fail recall.reaches-model (recall/keywords): "), "{text}");
}

#[test]
fn failed_replays_what_failed_until_it_passes() {
    let package = deaf_plugin();
    assert!(stderr(conform(&["--failed"]).arg(package.path()), 2).contains("needs an earlier run"));
    let first = run(&package, &["--only", "recall/keywords", "--only", "store/emoji"]);
    run(&package, &["--only", "store/emoji", "--seed", &first.run.seed.to_string()]);

    let again = run(&package, &["--failed"]);
    assert_eq!((again.code, played(&again), again.run.seed), (1, vec!["recall/keywords"], first.run.seed));
    package.replace("scripts/recall.py", DEAF, SOUND);
    let fixed = run(&package, &["--failed"]);
    assert_eq!(fixed.run.conclusion_text(), "conformant, in this partial run");
    assert_eq!(played(&fixed), ["recall/keywords"]);
    assert!(played(&run(&package, &["--failed"])).is_empty());
}

#[test]
fn watch_runs_again_after_a_change_but_not_after_its_own_report() {
    let package = deaf_plugin();
    let mut command = Command::new(PROGRAM);
    command.env("LANGUAGE", "en");
    command.args(["--watch", "--only", "recall/keywords", "--report"]);
    command.arg(format!("json={}", package.path().join("report.json").display())).arg(package.path());
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut watcher = command.spawn().unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut next_conclusion = || lines.find(|line| line.contains("conformant")).unwrap();

    assert!(next_conclusion().starts_with("not conformant"));
    package.replace("scripts/recall.py", DEAF, SOUND);
    assert!(next_conclusion().starts_with("conformant"));
    // This is time enough for the watcher to look at the files three times.
    std::thread::sleep(std::time::Duration::from_millis(700));
    rustix::process::kill_process(rustix::process::Pid::from_child(&watcher), rustix::process::Signal::INT).unwrap();
    let mut remarks = String::new();
    watcher.stderr.take().unwrap().read_to_string(&mut remarks).unwrap();
    assert_eq!(watcher.wait().unwrap().code(), Some(130));
    assert_eq!(remarks.matches("running again").count(), 1, "{remarks}");
}

#[test]
fn a_baseline_is_made_from_a_saved_report_and_keeps_the_entries_that_the_report_lacks() {
    let package = deaf_plugin();
    package.add("respire-conform.toml", "[[baseline]]\nrule = 'store.exact'\nscenario = 'store/emoji'\n");
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("report.json");
    fs::write(&saved, stdout(conform(&["--only", "recall/keywords", "--format", "json"]).arg(package.path()))).unwrap();
    // If the scenario were played again, it would pass.
    package.replace("scripts/recall.py", DEAF, SOUND);

    conform(&["baseline"]).arg(&saved).assert().success();
    let config = fs::read_to_string(package.path().join("respire-conform.toml")).unwrap();
    assert!(config.contains("recall/keywords") && config.contains("store/emoji"), "{config}");
    assert!(stderr(conform(&["baseline", "--host", "qoder"]).arg(&saved), 2).contains("exactly one run"));
    fs::write(&saved, "{}").unwrap();
    assert!(stderr(conform(&["baseline"]).arg(&saved), 2).contains("not a report"));
}

#[test]
fn a_large_folder_of_the_plugins_own_does_not_carry_state_between_scenarios() {
    let package = Package::for_host("kimi");
    for number in 0..400 {
        package.add(&format!("target/{number}.o"), "");
    }
    let home = r#"os.path.expanduser("~/.rsrs/plugin-data/sound")"#;
    package.replace("scripts/basics.py", home, r#"os.path.join(ROOT, "target")"#);
    run(&package, &["--only", "log/*", "--only", "stop/every-turn"]).assert_passes(&["log.bounded"]);
}
