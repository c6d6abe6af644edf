//! The scripted `codex app-server`, on a rollout file of the real Codex's.

use serde_json::{Value, json};

use crate::support::conform;

#[test]
fn a_review_reads_its_turn_and_is_led_through_the_shortest_run() {
    let scratch = tempfile::tempdir().unwrap();
    let notes = scratch.path().join("notes");
    let rollout = include_str!("../../recordings/codex/transcript-at-continued-stop.jsonl");
    std::fs::write(scratch.path().join("rollout-2026-s1.jsonl"), rollout).unwrap();
    let sent = [
        json!({"id": 1, "method": "thread/turns/list", "params": {"threadId": "s1", "cursor": null, "limit": 1}}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "thread/start", "params": {"dynamicTools": [{"name": "notes"}]}}),
        json!({"id": 3, "method": "turn/start"}),
        json!({"id": "call-1", "result": {"success": true}}),
        json!({"id": "call-0", "result": {"success": true}}),
    ];
    let mut command = conform(&["__reviewer"]);
    command.args([&notes, &scratch.path().join("no-stall"), scratch.path()]).arg("app-server");
    let output = command.write_stdin(sent.map(|message| format!("{message}\n")).concat()).unwrap();
    let said: Vec<Value> =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect();

    let turn = &said[0]["result"]["data"][0];
    assert!(rollout.contains(&format!("\"turn_id\":{}", turn["id"])), "{turn}");
    assert!(turn["items"].as_array().unwrap().iter().any(|item| item["type"] == "agentMessage"), "{turn}");
    let step = |message: &Value| {
        json!([message["method"], message["params"]["tool"], message["params"]["arguments"]["command"]])
    };
    let script = json!([
        ["item/tool/call", "notes", "recall"],
        ["item/tool/call", "notes", "prompt"],
        ["item/completed", null, null],
        ["turn/completed", null, null],
    ]);
    assert_eq!(said[3..].iter().map(step).collect::<Value>(), script);
    assert_eq!(std::fs::read_to_string(notes).unwrap().lines().count(), 1, "one review is noted");
}
