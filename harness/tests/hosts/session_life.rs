//! The payloads of events outside a turn, compared with those that the real hosts sent.

use std::collections::BTreeSet;

use respire_conform::model::{Event, HookRun};
use respire_conform::scenario::{Action, Fire, Start};
use serde_json::{Value, json};

use crate::support::emulation::plugin::Plugin;
use crate::support::emulation::rig::{Rig, prompt};

const EVENTS: [Event; 8] = [
    Event::Prompt,
    Event::Stop,
    Event::AfterTool,
    Event::PreCompact,
    Event::PostCompact,
    Event::SubagentStart,
    Event::SubagentStop,
    Event::End,
];

fn keys_of(payload: &Value) -> BTreeSet<&String> {
    payload.as_object().unwrap().keys().collect()
}

/// Returns the hook runs of a subagent, a tool call, a compaction and the session's end.
fn runs_outside_turns(host: &str) -> Vec<HookRun> {
    let mut rig = Rig::new(Plugin::new(host, &EVENTS.map(|event| (event, json!({"command": "true"})))));
    let lone = |event| Action::Lone { event, prompt: prompt("work"), stdin: None };
    rig.say("hi");
    let subagent = rig.act(&lone(Fire::Subagent));
    let mut runs = [subagent.hooks.unwrap(), subagent.other_hooks].concat();
    runs.extend(rig.say_and_run("hi", "echo hello").other_hooks);
    rig.reopen(Start::Compact);
    runs.extend(rig.act(&lone(Fire::End)).other_hooks);
    runs
}

#[test]
fn each_recorded_event_is_fired_with_the_recorded_keys() {
    for host in ["kimi", "minimax", "codex", "workbuddy"] {
        let runs = runs_outside_turns(host);
        let path = format!("{}/recordings/{host}/session-life.jsonl", env!("CARGO_MANIFEST_DIR"));
        for line in std::fs::read_to_string(path).unwrap().lines() {
            let real = &serde_json::from_str::<Value>(line).unwrap()["payload"];
            let name = &real["hook_event_name"];
            let run = runs.iter().find(|run| name == run.event.name()).unwrap_or_else(|| panic!("{host}: no {name}"));
            assert_eq!(keys_of(&serde_json::from_str(&run.payload).unwrap()), keys_of(real), "{host} {name}");
        }
    }
}
