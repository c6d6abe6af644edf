//! `messages`, and the rule `messages.approved`.

use std::fs;

use predicates::prelude::*;
use predicates::str::contains;
use respire_conform::model::Verdict;

use crate::support::good_plugin::Package;
use crate::support::{Report, conform, report};

fn messages(package: &Package, options: &[&str]) -> assert_cmd::assert::Assert {
    use assert_cmd::assert::OutputAssertExt;
    conform(&["messages", "--seed", "1"]).arg(package.path()).args(options).output().unwrap().assert()
}

fn judge(package: &Package, scenarios: &str) -> Report {
    report(conform(&["--seed", "2", "--only", scenarios]).arg(package.path()))
}

#[test]
#[ignore = "plays all message scenarios several times"]
fn approved_wording_passes_at_another_seed_and_a_change_fails_with_its_difference() {
    let package = Package::for_host("qoder");
    let file = package.path().join("respire-messages.toml");
    let unreviewed = judge(&package, "messages/stores");
    assert_eq!(unreviewed.finding("messages.approved").verdict, Verdict::NotApplicable);
    assert!(unreviewed.run.not_judged.iter().any(|sentence| sentence.contains("unreviewed")));

    messages(&package, &["--approve"]).code(0).stdout(contains("the engine refuses writes").and(contains("编号 <id>")));
    judge(&package, "messages/*").assert_passes(&["messages.approved"]);

    package.replace("scripts/store.py", "引擎拒绝了，这条没有记下。", "记好了，稍后同步。");
    let changed = judge(&package, "messages/stores");
    let finding = changed.finding("messages.approved");
    assert_eq!(finding.verdict, Verdict::Fail);
    assert!(finding.message.contains("- 引擎拒绝了，这条没有记下。\n+ 记好了，稍后同步。"), "{}", finding.message);

    let refusal = "text = \"引擎拒绝了，这条没有记下。\"";
    let text = fs::read_to_string(&file).unwrap().replace(refusal, &format!("{refusal}\nvaries = true # by the hour"));
    fs::write(&file, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    judge(&package, "messages/stores").assert_passes(&["messages.approved"]);
    messages(&package, &["--approve"]).code(0).stdout(contains("(varies)"));
    assert!(fs::read_to_string(&file).unwrap().contains("varies = true # by the hour"));
}

#[test]
fn a_plugin_that_does_not_load_approves_nothing_and_a_broken_file_is_named() {
    let package = Package::for_host("qoder");
    package.replace(".qoder-plugin/plugin.json", "\"version\"", "\"keywords\": 1, \"version\"");
    messages(&package, &["--approve"]).code(3).stderr(contains("keywords"));
    assert!(!package.path().join("respire-messages.toml").exists());

    package.add("respire-messages.toml", "[[message]]\nhost = 'qoder'\nsituation = 'a'\ntxet = ''\n");
    messages(&package, &[]).code(2).stderr(contains("respire-messages.toml:4"));
}

#[test]
fn the_conclusion_names_promises_that_are_switched_off_and_hooks_that_never_fired() {
    let package = Package::for_host("qoder");
    package.add("respire-conform.toml", "[promises]\nlog = false\nstore = 'none'\n");
    let hook = r#""Notification": [{"hooks": [{"type": "command", "command": "true"}]}], "Stop""#;
    package.replace("hooks/hooks.json", "\"Stop\"", hook);
    let sentences = judge(&package, "recall/keywords").run.not_judged.join("\n");
    assert!(
        sentences.contains("promises: store, log") && sentences.contains("never fired on: Notification"),
        "{sentences}"
    );
}
