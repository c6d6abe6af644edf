//! The baseline: a known failure passes, and a new or fixed one fails the run.

use std::fs;

use predicates::prelude::*;
use predicates::str::contains;
use respire_conform::model::Verdict;
use snapbox::{IntoData, assert_data_eq};

use crate::support::{DEAF, PROGRAM, Plugin, RECALLS};

const SOME: [&str; 4] = ["--only", "recall/nomem", "--only", "recall/keywords"];
const SKIPS_NOMEM: &str =
    "input=$(cat); case $input in *'\"text\":\"/nomem'*) exit;; esac; echo \"$input\" | sh ./recall.sh";

fn baseline(plugin: &Plugin, args: &[&str]) -> assert_cmd::Command {
    plugin.conform(&[&["baseline"], args].concat())
}

fn config(plugin: &Plugin) -> String {
    fs::read_to_string(plugin.folder.join("respire-conform.toml")).unwrap()
}

#[test]
fn a_known_failure_passes_until_it_is_fixed_or_joined_by_a_new_one() {
    let plugin = Plugin::with_hook(RECALLS);
    let original = config(&plugin);
    plugin.conform(&SOME).assert().code(1);
    baseline(&plugin, &SOME).assert().code(0).stdout(contains("1 failure added"));
    plugin.report(&SOME).assert_result(0, "recall.nomem", Verdict::Known);
    plugin.conform(&["--only", "recall/keywords"]).assert().code(0);

    plugin.write("hook.sh", &format!("{RECALLS}exit 1"));
    plugin.conform(&SOME).assert().code(1).stdout(contains("fail[hook.exit-zero]"));

    plugin.write("recall.sh", RECALLS);
    plugin.write("hook.sh", SKIPS_NOMEM);
    plugin
        .conform(&SOME)
        .assert()
        .code(1)
        .stdout(contains("recall.nomem in recall/nomem now passes").and(contains("respire-conform.toml:4")));
    baseline(&plugin, &SOME).assert().code(0).stdout(contains("1 removed"));
    assert_data_eq!(config(&plugin), original.raw());
    plugin.conform(&SOME).assert().code(0);
}

#[test]
fn comments_and_line_ends_and_other_hosts_entries_survive() {
    let plugin = Plugin::with_hook(RECALLS);
    let kept = "\u{feff}# 我的承诺\n[promises]  # few\nend_of_turn = \"nothing\"\n\n[[baseline]]\nhost = \"dim\"\nrule = \"stop.asks\"\nscenario = \"stop/every-turn\"\n";
    let stale =
        "\n# fixed next week\n[[baseline]]\nrule = \"recall.reaches-model\" # 见工单\nscenario = \"recall/keywords\"\n";
    plugin.write("respire-conform.toml", &format!("{kept}{stale}").replace('\n', "\r\n"));
    baseline(&plugin, &SOME).assert().code(0);
    let added = "\n# fixed next week\n# 见工单\n\n[[baseline]]\nhost = \"kimi\"\nrule = \"recall.nomem\"\nscenario = \"recall/nomem\"\n";
    assert_data_eq!(config(&plugin), format!("{kept}{added}").replace('\n', "\r\n").raw());
}

#[test]
fn an_undetermined_result_is_accepted_by_name_and_its_reason_is_always_printed() {
    let plugin = Plugin::with_hook(DEAF);
    let only = ["--only", "recall.nomem"];
    baseline(&plugin, &only).assert().code(3);
    baseline(&plugin, &[&only[..], &["--accept", "store.once", "--reason", "r"]].concat())
        .assert()
        .code(2)
        .stderr(contains("nothing was written"));
    baseline(&plugin, &[&only[..], &["--accept", "recall.nomem", "--reason", "这台机器测不了"]].concat())
        .assert()
        .code(0);
    plugin.conform(&only).assert().code(0).stdout(contains("known[recall.nomem]").and(contains("这台机器测不了")));
    // Once it can be tested, the acceptance hides no failure.
    plugin.write("hook.sh", RECALLS);
    plugin.conform(&only).assert().code(1);
}

#[test]
fn a_known_dead_feature_excuses_the_controls_that_need_it() {
    let plugin = Plugin::with_hook(DEAF);
    baseline(&plugin, &SOME).assert().code(0);
    plugin.conform(&SOME).assert().code(0).stdout(contains("because of the known failure of recall.reaches-model"));
}

#[test]
fn an_entry_for_no_scenario_is_stale() {
    let plugin = Plugin::with_hook(RECALLS);
    plugin.write("respire-conform.toml", "[[baseline]]\nrule = \"recall.score\"\nscenario = \"recall/gone\"\n");
    plugin
        .conform(&["--only", "recall.score"])
        .assert()
        .code(1)
        .stdout(contains("recall/gone is not among this run's results"));
}

#[test]
fn a_plugin_that_does_not_load_gets_no_baseline_and_no_green_run() {
    let plugin = Plugin::with_hook(RECALLS);
    plugin.write("kimi.plugin.json", "{");
    let original = config(&plugin);
    baseline(&plugin, &[]).assert().code(3).stdout(contains("nothing was written"));
    assert_data_eq!(config(&plugin), original.raw());

    plugin.write("respire-conform.toml", "[[baseline]]\nrule = \"package.loads\"\nscenario = \"package/files\"\n");
    plugin.conform(&[]).assert().code(3).stdout(contains("does not load"));
    plugin.conform(&["--only", "package.loads"]).assert().code(3);
}

#[test]
fn runs_at_the_same_time_and_edits_during_them_lose_nothing() {
    let plugin = Plugin::with_hook("sleep 1; exit 1");
    let original = config(&plugin);
    let scratch = plugin.scratch.path().join("tmp");
    fs::create_dir(&scratch).unwrap();
    let start = |scenario| {
        let mut command = std::process::Command::new(PROGRAM);
        command.args(["baseline", "--only", scenario]).arg(&plugin.folder).env("TMPDIR", &scratch);
        command.stdout(std::process::Stdio::null()).spawn().unwrap()
    };
    let mut runs = [start("recall/keywords"), start("recall/chinese")];
    // A run has read the file by the time that it installs the plugin in a sandbox.
    let installed = || {
        let files = walkdir::WalkDir::new(&scratch).into_iter().flatten();
        files.filter(|file| file.path().ends_with("small/hook.sh")).count()
    };
    while installed() == 0 && runs[0].try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    plugin.write("respire-conform.toml", &format!("# Written during the run.\n{original}"));
    for run in &mut runs {
        assert!(run.wait().unwrap().success());
    }
    let saved = config(&plugin);
    assert!(["# Written during the run.", "recall/keywords", "recall/chinese"].iter().all(|text| saved.contains(text)));
}

#[test]
fn a_path_that_cannot_be_written_is_refused_before_any_scenario_is_played() {
    let plugin = Plugin::with_hook("sleep 15");
    let dangling = plugin.scratch.path().join("link");
    std::os::unix::fs::symlink("gone/report.json", &dangling).unwrap();
    let too_long = "x".repeat(300);
    for path in ["/proc/report", "link", "link/report", "new/", &too_long] {
        let report = format!("json={path}");
        for mut command in [baseline(&plugin, &["--config", path]), plugin.conform(&["--report", &report])] {
            command.timeout(std::time::Duration::from_secs(10)).assert().code(2).stderr(contains("cannot write"));
        }
    }
}
