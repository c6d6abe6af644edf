//! What the reports say about a failure.

use crate::support::{DEAF, Plugin, RECALLS, conform, results, stdout};

#[test]
fn a_failure_shows_its_evidence_and_one_root_cause_once() {
    let plugin = Plugin::with_hook(&format!("echo no prompt >&2; echo ignored >> \"$HOME/hook.log\"\n{DEAF}"));
    let text = stdout(plugin.conform(&["--only", "recall/*", "--only", "store/prefixes", "--seed", "7"]));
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
        "breaks store.exact too",
        "--only recall/keywords --seed 7",
    ];
    let unwrapped = text.replace("\n                ", " ");
    evidence.iter().for_each(|piece| assert!(unwrapped.contains(piece), "no `{piece}` in:\n{text}"));
}

#[test]
fn the_rerun_command_fails_the_same_way_with_the_same_markers() {
    let plugin = Plugin::with_hook(DEAF);
    let (_, report) = plugin.report(&["--only", "recall/keywords", "--skip", "hook.*"]);
    let failure = &results(&report)[0];
    let words = shlex::split(failure["rerun"].as_str().unwrap()).unwrap();
    let (code, again) = crate::support::report(conform(&words[1..].iter().map(String::as_str).collect::<Vec<_>>()));
    let repeated = results(&again).iter().find(|result| result["verdict"] == "fail").unwrap();
    assert_eq!((code, &repeated["detail"]["expected"]), (1, &failure["detail"]["expected"]));
}

#[test]
fn the_json_report_has_the_promised_fields_and_goes_to_a_file_too() {
    let plugin = Plugin::with_hook(RECALLS);
    let (_, report) =
        plugin.report(&["--only", "recall/keywords", "--skip", "hook.*", "--report", "json=out/report.json"]);
    assert_eq!((&report["schema"], &report["host"]), (&1.into(), &"kimi".into()));
    assert!(report["seconds"].is_number() && report["scenarios"][0]["seconds"].is_number());
    let result = &results(&report)[0];
    let fields = ["scenario", "rule", "level", "verdict"].map(|field| result[field].as_str().unwrap());
    assert_eq!(fields, ["recall/keywords", "recall.reaches-model", "must", "pass"]);
    let file = std::fs::read(plugin.scratch.path().join("out/report.json")).unwrap();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&file).unwrap(), report);
}
