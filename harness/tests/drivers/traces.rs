//! The DSH and OpenClaw drivers, compared with what the real hosts did with a probe plugin.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::driver::{fields, play};
use crate::support::data::recorded_lines;

const OPENCLAW_HOOKS: [&str; 7] = [
    "before_agent_reply",
    "before_model_resolve",
    "before_prompt_build",
    "before_tool_call",
    "after_tool_call",
    "before_agent_finalize",
    "agent_end",
];

fn in_harness(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn markers(text: &str) -> Vec<String> {
    let marker = regress::Regex::new("PROBE_[A-Z_0-9]+").unwrap();
    marker.find_iter(text).map(|found| text[found.range].to_owned()).collect()
}

fn requests(recording: &[Value]) -> impl Iterator<Item = Vec<String>> {
    recording.iter().filter(|line| line["kind"] == "model_request").map(|line| markers(&line["messages"].to_string()))
}

fn drive_dsh(turns: &[(&str, Option<&str>)]) -> Vec<Value> {
    let rows = json!([{"name": "./dsh.mjs", "config": {"a": "fromuser"}}]);
    play("dsh/driver.mjs", &[], json!({"profile": in_harness("tests/drivers/probes"), "rows": rows}), turns)
}

#[test]
fn dsh_calls_back_and_tells_the_model_as_recorded() {
    let recording = recorded_lines("dsh", "two-turns.jsonl");
    let reports = drive_dsh(&[("first question", None), ("second question", Some("echo hi")), ("third", Some("ls"))]);
    let summary = |name: &Value, args: &Value| {
        let messages = args["messages"].as_array().into_iter().flatten();
        let messages: Vec<_> = messages.map(|message| json!([message["content"], message["source"]])).collect();
        json!([name, args["turn"], args["step"], args["source"], args["arguments"]["command"], messages])
    };
    let begun = reports.iter().filter(|report| report["is"] == "begin").skip(2);
    let payload = |report: &Value| serde_json::from_str::<Value>(report["payload"].as_str().unwrap()).unwrap();
    let played: Vec<_> = begun.map(|report| summary(&report["name"], &payload(report))).collect();
    // A scenario's turn has one tool call, so the recording is followed up to its second.
    let callbacks = recording[2..].iter().filter(|line| line["kind"] == "callback" && line["name"] != "agent/status");
    let callbacks = callbacks.take_while(|line| line["args"]["callId"] != "call_4");
    let recorded: Vec<_> =
        callbacks.map(|line| summary(&line["name"], line["args"].get(0).unwrap_or(&line["args"]))).collect();
    assert_eq!((recorded.len(), &played[..recorded.len()]), (10, &recorded[..]));

    let seen = fields(&reports, "seen", "framed");
    assert_eq!(markers(&seen.join(" ")), requests(&recording).last().unwrap());
    assert_eq!(seen[0], format!("PROBE_SECTION {}", recording[1]["args"]["config"]));
    assert_eq!(seen[4..], ["Error: PROBE_BLOCK", "Error: PROBE_GUARD"]);
}

#[test]
fn dsh_ends_the_turn_on_a_throw() {
    let reports = drive_dsh(&[("throw", None)]);
    assert_eq!(fields(&reports, "blocked", "why"), ["DSH ends the turn: Error: thrown"]);
    assert!(!reports.iter().any(|report| report["is"] == "asked"));
}

/// Plays the recorded callbacks back, and checks that they are the ones that fire.
fn drive_openclaw(recording: &[Value], turns: &[(&str, Option<&str>)]) -> Vec<Value> {
    let is_played = |line: &&Value| {
        OPENCLAW_HOOKS.iter().any(|hook| line["name"] == *hook) && line["args"]["toolName"] != "probe_tool"
    };
    let recorded: Vec<Value> = recording.iter().filter(is_played).cloned().collect();
    let setup = json!({"entry": "openclaw.mjs", "config": recorded, "tools": [], "dependencies": []});
    let reports = play("openclaw/driver.mjs", &[("openclaw.mjs", include_str!("probes/openclaw.mjs"))], setup, turns);
    let names = recorded.iter().map(|line| line["name"].as_str().unwrap());
    let wanted: Vec<_> = ["import", "register", "register", "register"].into_iter().chain(names).collect();
    assert_eq!(fields(&reports, "begin", "name"), wanted);
    let is_recorded =
        |text: &Value| text.as_str().is_some_and(|text| text.starts_with("Error: as recorded at openclaw.mjs:"));
    let thrown = reports.iter().filter(|report| report["ending"] == "threw" && !is_recorded(&report["text"]));
    assert_eq!(thrown.collect::<Vec<_>>(), Vec::<&Value>::new());
    reports
}

#[test]
fn openclaw_calls_back_and_tells_the_model_as_recorded() {
    for (file, turns, passes) in [
        ("two-turns", [("first question", None), ("second question", Some("echo hi"))], &[0, 2][..]),
        ("revise", [("MODE_revise", None), ("after revise", None)], &[0, 1, 2]),
    ] {
        let recording = recorded_lines("openclaw", &format!("{file}.jsonl"));
        let mut seen = markers(&fields(&drive_openclaw(&recording, &turns), "seen", "text").join(" "));
        // No request holds an earlier pass's text, so each pass's last request is all that was new in it.
        let requests: Vec<_> = requests(&recording).collect();
        let mut sent: Vec<_> =
            passes.iter().flat_map(|pass| requests[*pass].clone()).filter(|text| text != "PROBE_NOACT").collect();
        seen.sort();
        sent.sort();
        assert_eq!(seen, sent, "{file}");
    }
}

#[test]
fn openclaw_goes_on_after_a_throw_and_blocks_only_the_tool() {
    let recording = recorded_lines("openclaw", "throws-and-hangs.jsonl");
    let reports = drive_openclaw(&recording, &[("MODE_throw", Some("ls")), ("MODE_hang", None)]);
    assert_eq!(reports.iter().filter(|report| report["is"] == "asked").count(), 2);
    assert_eq!(fields(&reports, "tool", "denied").len(), 1);
    for pair in recording.windows(2).filter(|pair| pair[0]["hang"] == true) {
        let waited_seconds = (pair[1]["ms"].as_u64().unwrap() - pair[0]["ms"].as_u64().unwrap()) / 1000;
        let begun = reports.iter().find(|report| report["name"] == pair[0]["name"]).unwrap();
        assert_eq!(begun["limit_ms"], waited_seconds * 1000);
    }
}
