//! The arguments of callbacks, on the pages of the hosts that import their plugins.
//!
//! They come from a recording of the real host where there is one, and otherwise from a run of a probe plugin.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::examples::write_example;
use crate::pages::{assert_section, fenced, host_page, read};
use crate::program::{play_turn, write};

/// Deeper values are left out, so that a page stays short.
const MAX_DEPTH: usize = 5;
/// Longer texts, such as a system prompt, are left out.
const MAX_TEXT_BYTES: usize = 100;

/// JavaScript that writes a call to a file, in the format of the recordings.
const RECORDER: &str = r#"
import { appendFileSync } from "node:fs";
const record = (call) => appendFileSync(`${process.env.HOME}/calls.jsonl`, JSON.stringify(call) + "\n");
"#;
const MAGPIE_PROBE: &str = r#"
export const onRequest = (args, ctx) => record({ name: "onRequest", args, ctx });
export const onResponse = (args) => record({ name: "onResponse", args });
"#;
const PI_PROBE: &str = r#"
export default function (pi) {
  for (const name of ["session_start", "before_agent_start", "tool_call", "agent_before_settle"]) {
    // These two hold Pi's own prompt and the whole conversation.
    const shortened = (key, value) => (["systemPromptOptions", "context"].includes(key) ? "…" : value);
    pi.on(name, (event) => record({ name, args: JSON.parse(JSON.stringify(event, shortened)) }));
  }
}
"#;

#[test]
fn the_recorded_callbacks_are_current() {
    let shown: [(&str, &[&str]); 3] = [
        ("dsh", &["agent/session-start", "agent/pre-step", "tools/pre-execute", "agent/turn-stopping"]),
        ("openclaw", &["before_prompt_build", "before_tool_call", "before_agent_finalize"]),
        ("hermes", &["initialize", "system_prompt_block", "prefetch", "sync_turn"]),
    ];
    for (host, names) in shown {
        assert_callbacks(host, names, &read(&format!("harness/recordings/{host}/two-turns.jsonl")));
    }
}

#[test]
fn the_callbacks_of_magpie_are_current() {
    assert_callbacks("magpie", &["onRequest", "onResponse"], &record("magpie", MAGPIE_PROBE));
}

#[test]
#[ignore = "needs `pi` on PATH"]
fn the_callbacks_of_pi_are_current() {
    let names = ["session_start", "before_agent_start", "tool_call", "agent_before_settle"];
    assert_callbacks("pi", &names, &record("pi", PI_PROBE));
}

/// Plays a turn on a host's example plugin with `probe` as its code, and returns the calls that the probe wrote down.
fn record(host: &str, probe: &str) -> String {
    let scratch = tempfile::tempdir().unwrap();
    write_example(scratch.path(), host);
    write(&scratch.path().join("plugin/index.js"), &format!("{RECORDER}{probe}"));
    // The probe says nothing, so the turn fails and its sandbox is kept.
    let report = play_turn(scratch.path(), host, &["any text"]);
    let sandbox = report["scenarios"][0]["sandbox"].as_str().unwrap_or_else(|| panic!("no sandbox: {report:#}"));
    let calls = fs::read_to_string(Path::new(sandbox).join("world/user/home/calls.jsonl")).unwrap();
    calls.replace(&format!("{sandbox}/world/user/project"), "<CWD>")
}

/// Checks that the host's page shows the first call of each of `names` in `recording`.
fn assert_callbacks(host: &str, names: &[&str], recording: &str) {
    let calls: Vec<Value> = recording.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut section = String::new();
    for name in names {
        let mut call = calls.iter().find(|call| call["name"] == *name).expect(name).clone();
        call.as_object_mut().unwrap().retain(|key, _| ["args", "kwargs", "ctx"].contains(&key.as_str()));
        make_stable(&mut call, 0);
        section += &format!("### `{name}`\n\n");
        section += &fenced("json", &serde_json::to_string_pretty(&call).unwrap());
    }
    assert_section(&host_page(host), "events", &section);
}

/// Replaces the ids and addresses that differ between runs, and leaves out long or deep values.
fn make_stable(value: &mut Value, depth: usize) {
    match value {
        Value::String(text) if uuid::Uuid::parse_str(text).is_ok() => *value = "<UUID>".into(),
        Value::String(text) if text.starts_with("http://127.0.0.1:") => *value = "<LOCAL_URL>".into(),
        Value::String(text) if text.len() > MAX_TEXT_BYTES => *value = "…".into(),
        Value::Array(_) | Value::Object(_) if depth > MAX_DEPTH => *value = "…".into(),
        Value::Array(items) => {
            for item in items {
                make_stable(item, depth + 1);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                make_stable(field, depth + 1);
            }
        }
        _ => {}
    }
}
