//! Each mistake gets one clear message and its exit code, never a panic and never a pass.

use std::fs;

use predicates::prelude::*;
use predicates::str::contains;
use respire_conform::model::Verdict;
use snapbox::assert_data_eq;

use crate::support::{Plugin, RECALLS, conform};

#[test]
fn a_missing_folder_is_a_usage_error() {
    conform(&["--host", "kimi", "no/such/folder"])
        .assert()
        .code(2)
        .stdout("")
        .stderr(contains("cannot read the plugin no/such/folder"));
}

#[test]
fn an_unknown_host_lists_the_known_ones() {
    conform(&["--host", "kimmi", "."])
        .assert()
        .code(2)
        .stderr(contains("possible values: kimi, minimax").and(contains("'kimi'")));
}

#[test]
fn a_folder_without_a_manifest_needs_a_host_and_then_fails_to_load() {
    let plugin = Plugin::with_hook(RECALLS);
    fs::remove_file(plugin.folder.join("kimi.plugin.json")).unwrap();
    plugin.conform(&[]).assert().code(2).stderr(contains("name one with --host"));
    let report = plugin.report(&["--host", "kimi", "--only", "recall.nomem"]);
    report.assert_result(1, "package.loads", Verdict::Fail);
    assert_eq!(report.verdicts("recall.nomem"), [Verdict::Undetermined; 2]);
}

#[test]
fn a_malformed_scenario_names_its_file_and_line_and_what_was_expected() {
    let cases = [
        ("title = \"t\"\n[[step]]\nsai = \"hi\"\n", "own/bad.toml:3:1", "unknown key `sai`; did you mean `say`?"),
        ("title = \"t\"\n[[step]]\nsay = 5\n", "own/bad.toml:3:7", "expected a string"),
        ("title = \"t\"\n[[step]]\nsay = \"hi\n", "own/bad.toml:3", "invalid basic string"),
        (
            "title = \"t\"\n[[step]]\nsay = \"hi\"\nexpect.\"recall.nomen\" = [\"no-recall\"]\n",
            "own/bad.toml:4",
            "did you mean `recall.nomem`?",
        ),
        (
            "title = \"t\"\n[[step]]\nsay = \"hi\"\ncontrol = { recalled = [\"x\"] }\n",
            "own/bad.toml:4",
            "no memory is named `x`",
        ),
        (
            "title = \"t\"\n[[step]]\nsay = \"hi\"\ncontrol = \"no-recall\"\n",
            "own/bad.toml:4",
            "a control must show that something happened",
        ),
        ("title = \"t\"\n[[step]]\nname = \"idle\"\n", "own/bad.toml:2", "a step needs `say`"),
        ("version = 2\ntitle = \"t\"\nnovelty = 1\n", "own/bad.toml:1", "upgrade respire-conform"),
    ];
    let plugin = Plugin::with_hook(RECALLS);
    for (scenario, place, problem) in cases {
        plugin.write_beside("own/bad.toml", scenario);
        plugin
            .conform(&["--scenarios", "own"])
            .assert()
            .code(2)
            .stdout("")
            .stderr(contains(place).and(contains(problem)));
    }
}

#[test]
fn a_misspelt_promise_names_its_line_and_the_nearest_key() {
    let plugin = Plugin::with_hook(RECALLS);
    plugin.write("respire-conform.toml", "\u{feff}# 承诺\r\n[promises]\r\nfalback = true\r\n");
    plugin
        .conform(&[])
        .assert()
        .code(2)
        .stderr(contains("respire-conform.toml:3:1").and(contains("did you mean `fallback`?")));
}

#[test]
fn a_missing_interpreter_is_one_message_and_no_verdict() {
    for (command, interpreter) in
        [("python3 hook.py || python hook.py", "python3"), ("node hook.mjs", "node"), ("sh ./hook.sh", "node")]
    {
        let plugin = Plugin::with_hook("node hook.mjs || true");
        plugin.write("hook.py", "");
        plugin.write("hook.mjs", "");
        plugin.declare(command, 20);
        let bin = plugin.scratch.path().join("bin");
        fs::create_dir(&bin).unwrap();
        std::os::unix::fs::symlink("/bin/sh", bin.join("sh")).unwrap();
        let message =
            format!("error: the plugin needs `{interpreter}`, which is not on PATH; install it and run again\n");
        let finished = plugin.conform(&["--only", "recall/keywords"]).env("PATH", bin).assert().code(3).stdout("");
        assert_data_eq!(&finished.get_output().stderr[..], message);
    }
}

#[test]
fn a_report_file_that_cannot_be_written_is_refused_before_the_run() {
    let plugin = Plugin::with_hook(RECALLS);
    plugin.write_beside("file", "");
    plugin
        .conform(&["--report", "json=file/report.json"])
        .assert()
        .code(2)
        .stdout("")
        .stderr(contains("cannot write file/report.json"));
    plugin.conform(&["--report", "yaml=report"]).assert().code(2).stderr(contains("expected FORMAT=FILE"));
}

#[test]
fn a_folder_past_the_size_limit_is_refused() {
    let plugin = Plugin::with_hook(RECALLS);
    fs::File::create(plugin.folder.join("sparse")).unwrap().set_len(2 << 30).unwrap();
    plugin.conform(&[]).assert().code(2).stderr(contains("over the limit of 1 GiB"));
}

#[test]
fn a_working_folder_with_history_and_dependencies_is_ordinary_input() {
    let plugin = Plugin::with_hook(". ./node_modules/dependency/recall.sh");
    plugin.write("node_modules/dependency/recall.sh", RECALLS);
    plugin.write("node_modules/dependency/install.log", "");
    plugin.write(".venv/pyvenv.cfg", "");
    plugin.write(".git/gc.log", "");
    let report = plugin.report(&["--strict", "--only", "recall/keywords", "--only", "package.clean"]);
    assert_eq!(report.code, 0, "{report}");
}

#[test]
fn a_root_manifest_of_an_unknown_host_is_not_taken_for_a_portable_package() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plugin.json"), r#"{"name": "respire"}"#).unwrap();
    conform(&[]).arg(folder.path()).assert().code(2).stderr(contains("is for an unknown host"));
}
