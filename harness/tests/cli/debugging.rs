//! The commands and options that help an author find a fault.

use std::fs;

use predicates::prelude::*;
use predicates::str::contains;
use respire_conform::model::{Rule, Verdict};

use crate::support::{DEAF, Plugin, RECALLS, conform, report, stdout};

#[test]
fn every_rule_is_explained() {
    for rule in Rule::ALL {
        let text = stdout(&mut conform(&["explain", rule.id()]));
        let (head, judged) = text.split_once("How it is judged\n").unwrap();
        assert!(head.contains("why") && head.contains("to fix it") && !judged.trim().is_empty(), "{text}");
    }
    conform(&["explain", "recall.nomem"])
        .assert()
        .stdout(contains("check `no-recall`").and(contains("check `hidden`")));
    conform(&["explain", "stop.activ"]).assert().code(2).stderr(contains("did you mean `stop.active`?"));
}

#[test]
fn explain_shows_a_rules_examples_and_a_scenarios_steps() {
    conform(&["explain", "engine.no-shell"]).assert().stdout(contains("Bad\n").and(contains("shell=True")));
    let shown = contains("[[step]]").and(contains("Remove NUL bytes")).and(contains("check `recalled`"));
    conform(&["explain", "engine/nul"]).assert().success().stdout(shown);
    conform(&["explain", "package/files"]).assert().success().stdout(contains("package.hooks"));
    conform(&["explain", "recall/keyword"]).assert().code(2).stderr(contains("did you mean `recall/keywords`?"));
}

#[test]
fn try_prints_all_that_the_model_saw() {
    let text = stdout(&mut Plugin::with_hook("seq 1 900").conform(&["try", "--prompt", "deploy"]));
    let (_, seen) = text.split_once("The model saw").unwrap();
    assert!((2..900).all(|number| seen.contains(&format!("  {number}\n"))), "{seen}");
}

#[test]
fn try_shows_payload_calls_and_view_for_a_prompt_in_a_chosen_state() {
    let plugin = Plugin::with_hook(RECALLS);
    let shown = contains(r#""hook_event_name""#)
        .and(contains("rsrs recall --titles --json -- '部署 流程'"))
        .and(contains("<hook_result"));
    plugin.conform(&["try", "--prompt", "部署 流程"]).assert().code(0).stdout(shown);
    plugin
        .conform(&["try", "--prompt", "部署", "--state", "locked"])
        .assert()
        .code(0)
        .stdout(contains("exit 1").and(contains("[nothing from the plugin]")));
    plugin.conform(&["try", "--prompt", "x", "--state", "asleep"]).assert().code(2).stderr(contains("`signed-out`"));
}

#[test]
fn try_sends_a_captured_payload_as_it_is() {
    let plugin = Plugin::with_hook(DEAF);
    plugin.write_beside(
        "stdin.json",
        "\u{feff}{\"hook_event_name\":\"UserPromptSubmit\",\"prompt\":\"an older host\"}\r\n",
    );
    plugin
        .conform(&["try", "--payload", "stdin.json"])
        .assert()
        .stdout(contains("rsrs recall --titles --json -- 'an older host'"));
    plugin.write_beside("stdin.json", "{");
    plugin.conform(&["try", "--payload", "stdin.json"]).assert().code(2).stderr(contains("stdin.json is not JSON"));
}

#[test]
fn a_failed_scenarios_sandbox_is_kept_and_its_hook_can_be_replayed() {
    let plugin = Plugin::with_hook(RECALLS);
    let mut command = plugin.conform(&["--keep", "--only", "recall/nomem", "--only", "recall/keywords"]);
    let report = report(command.env("TMPDIR", plugin.scratch.path()));
    assert_eq!(report.run.scenarios.iter().filter(|scenario| scenario.sandbox.is_some()).count(), 1);
    let detail = report.first_failure().unwrap().detail.as_ref().unwrap();
    let replay = detail.step.hooks[0].replay.as_ref().unwrap();
    assert_cmd::Command::new("sh")
        .args(["-c", replay])
        .assert()
        .success()
        .stdout(contains("backup rotation keeps fourteen snapshots"));
}

#[test]
fn own_scenarios_run_as_people_save_them() {
    let plugin = Plugin::with_hook(RECALLS);
    let scenario = "\u{feff}title = \"咖啡\"\n[memories]\n\"咖啡\" = { title = \"咖啡机 在三楼\" }\n[[step]]\nsay = \"\"\"\n咖啡机\"\"\"\nexpect.\"recall.reaches-model\" = [{ recalled = [\"咖啡\"] }]\n";
    plugin.write_beside("我的 场景/办公室/咖啡 [1].TOML", &scenario.replace('\n', "\r\n"));
    fs::write(plugin.scratch.path().join("我的 场景/._咖啡.toml"), [0, 5, 22, 7, 255]).unwrap();
    let report = plugin.report(&["--scenarios", "我的 场景", "--only", "办公室/咖啡 [1]"]);
    report.assert_result(0, "recall.reaches-model", Verdict::Pass);
}

#[test]
fn completions_name_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        conform(&["completions", shell]).assert().success().stdout(contains("strict").and(contains("baseline")));
    }
}
