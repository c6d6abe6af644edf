//! What the reports say about a failure.

use serde_json::Value;
use snapbox::{IntoData, assert_data_eq};

use crate::support::{DEAF, Plugin, RECALLS, report, rerun, stdout};

#[test]
fn a_failure_shows_its_evidence_and_one_root_cause_once() {
    let plugin = Plugin::with_hook(&format!("echo no prompt >&2; echo ignored >> \"$HOME/hook.log\"\n{DEAF}"));
    let text = stdout(&mut plugin.conform(&["--only", "recall/*", "--only", "store/prefixes", "--seed", "7"]));
    assert_eq!(text.matches("fail[").count(), 1, "{text}");
    let evidence = [
        "fail[recall.reaches-model]: the engine got no recall for this prompt",
        "--> scenarios/suite/recall/keywords.toml:8",
        r#"{"hook_event_name":"UserPromptSubmit","session_id":"session_"#,
        "[nothing from the plugin]",
        "deploy pipeline builds with vite",
        "engine        no call",
        "UserPromptSubmit: exit 0",
        "stderr        no prompt",
        "hook.log      ignored",
        "an array of content parts",
        "breaks recall.titles-only, store.exact too",
        "--only recall/keywords --seed 7",
    ];
    let unwrapped = text.replace("\n                ", " ");
    for piece in evidence {
        assert!(unwrapped.contains(piece), "no `{piece}` in:\n{text}");
    }
}

#[test]
fn general_advice_is_not_called_a_cause_and_the_scenario_is_shown() {
    let plugin = Plugin::with_hook(RECALLS);
    let text = stdout(&mut plugin.conform(&["--only", "notice/no-model"]));
    assert!(!text.contains("likely cause"), "{text}");
    for piece in
        ["how to fix    At session start", "told once of a missing model", "step 2: engine = { model = false }"]
    {
        assert!(text.contains(piece), "no `{piece}` in:\n{text}");
    }
    assert!(text.contains("it answered"), "{text}");
}

#[test]
fn junit_reports_a_root_cause_once() {
    let plugin = Plugin::with_hook("exit 1");
    let xml =
        stdout(&mut plugin.conform(&["--only", "recall/keywords", "--only", "recall/nomem", "--format", "junit"]));
    let document = roxmltree::Document::parse(&xml).unwrap();
    let count = |tag: &str| document.descendants().filter(|node| node.has_tag_name(tag)).count();
    assert_eq!((count("failure"), count("error")), (1, 0), "{xml}");
    assert!(xml.contains("undetermined, with the same cause as hook.exit-zero"), "{xml}");
}

#[test]
fn a_run_without_a_verdict_says_why_and_what_to_do() {
    let plugin = Plugin::with_hook(DEAF);
    let text = stdout(&mut plugin.conform(&["--only", "recall/nomem"]));
    assert!(text.contains("could not be tested in recall/nomem"), "{text}");
    assert!(text.contains("next step     Make `recall.reaches-model` pass first"), "{text}");
}

#[test]
fn the_rerun_command_fails_the_same_way_with_the_same_markers() {
    let plugin = Plugin::with_hook(DEAF);
    let first = plugin.report(&["--only", "recall/keywords", "--skip", "hook.*"]);
    let failure = first.first_failure().unwrap();
    let again = report(&mut rerun(failure));
    let repeated = again.first_failure().unwrap();
    assert_eq!(again.code, 1);
    assert_eq!(repeated.detail.as_ref().unwrap().expected, failure.detail.as_ref().unwrap().expected);
}

#[test]
fn the_json_report_has_the_promised_fields_and_goes_to_a_file_too() {
    let plugin = Plugin::with_hook(RECALLS);
    let mut command = plugin.conform(&["--only", "recall/keywords", "--skip", "hook.*"]);
    let printed = stdout(command.args(["--format", "json", "--report", "json=out/report.json"]));
    // The report is not read as a `Run` here, so that a renamed field is noticed.
    let report: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!((&report["schema"], &report["host"]), (&1.into(), &"kimi".into()));
    assert!(report["seconds"].is_number() && report["scenarios"][0]["seconds"].is_number());
    let result = &report["results"][0];
    let fields = ["scenario", "rule", "level", "verdict"].map(|field| result[field].as_str().unwrap());
    assert_eq!(fields, ["recall/keywords", "recall.reaches-model", "must", "pass"]);
    let file = std::fs::read_to_string(plugin.scratch.path().join("out/report.json")).unwrap();
    assert_data_eq!(file, printed.raw());
}
