//! The AstrBot driver does with the probe plugins in `astrbot/` what the real host did with them.

use std::fs;
use std::path::{Path, PathBuf};

use respire_conform::host::{self, InstalledPlugin, Unknowns};
use respire_conform::plugin::copy_tree;
use serde_json::{Map, Value, json};

use super::driver::{SESSION, fields, run_orders};
use crate::support::data::{json, recorded_lines};

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/drivers/astrbot").join(name)
}

/// Installs the probe and the small plugins of `loads.json` in AstrBot's root folder. Returns the small ones' names.
pub fn install_probes(top: &Path) -> Vec<String> {
    let plugins = top.join("data/plugins");
    copy_tree(&source("probe"), &plugins.join("probe")).unwrap();
    let loads = json(&fs::read_to_string(source("loads.json")).unwrap());
    for (name, files) in loads.as_object().unwrap() {
        fs::create_dir_all(plugins.join(name)).unwrap();
        for (file, text) in files.as_object().unwrap() {
            fs::write(plugins.join(name).join(file), text.as_str().unwrap()).unwrap();
        }
    }
    loads.as_object().unwrap().keys().cloned().collect()
}

/// Returns each word of the probe's in `text`, in order.
pub fn markers_in(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_uppercase() && c != '_').filter(|word| word.starts_with("PROBE_")).collect()
}

fn load_order(top: &Path, name: &str) -> Value {
    let root = top.join("data/plugins").join(name);
    let installed = InstalledPlugin {
        plugin: Default::default(),
        root: root.clone(),
        data: None,
        home: top.into(),
        project: top.into(),
        tmp: top.into(),
        env: Default::default(),
    };
    let setup =
        host::by_id("astrbot").unwrap().importing().unwrap().setup(&installed, Map::new(), &Unknowns::default());
    json!({"do": "load", "root": root, "name": name, "setup": setup})
}

#[test]
fn the_plugins_are_refused_that_the_real_host_refused() {
    let top = tempfile::tempdir().unwrap();
    let mut names = install_probes(top.path());
    names.retain(|name| {
        let reports = run_orders("astrbot_host.py", top.path(), &[load_order(top.path(), name)]).concat();
        assert_eq!(fields(&reports, "unsupported", "what"), [] as [&str; 0], "{name}");
        !fields(&reports, "refused", "why").is_empty()
    });
    names.sort();
    assert_eq!(json!(names), recorded_lines("astrbot", "probe.jsonl")[0]["refused"]);
}

#[test]
fn messages_commands_and_tools_are_played_as_recorded() {
    let top = tempfile::tempdir().unwrap();
    install_probes(top.path());
    let recording = recorded_lines("astrbot", "probe.jsonl");
    let turns: Vec<&Value> = recording.iter().filter(|line| line["turn"].is_object()).collect();
    let mut orders = vec![load_order(top.path(), "probe")];
    for turn in turns.iter().map(|line| &line["turn"]) {
        orders
            .push(json!({"do": "turn", "session": SESSION, "prompt": turn["say"], "tool": null, "chat": turn["chat"]}));
        if let Value::Object(call) = &turn["call"] {
            orders
                .push(json!({"do": "call", "session": SESSION, "name": call["name"], "arguments": call["arguments"]}));
        }
    }
    orders.push(json!({"do": "close"}));
    let mut played = run_orders("astrbot_host.py", top.path(), &orders).into_iter().skip(1);

    // What the host has saved in the first chat.
    let mut kept: Vec<String> = Vec::new();
    for real in turns {
        let turn = &real["turn"];
        let reports = played.next().unwrap();
        let offered = reports.iter().find(|report| report["is"] == "offered");
        assert_eq!(json!(offered.is_some()), real["asked"], "{turn}");
        let Some(offered) = offered else { continue };
        assert_tools_agree(offered, real, &recording[1]);
        let mut texts = if turn["chat"].is_null() { kept.clone() } else { Vec::new() };
        texts.extend(fields(&reports, "seen", "text").into_iter().map(str::to_owned));
        assert_eq!(json!(markers_in(&texts.join(" "))), real["markers"], "{turn}");
        kept.extend(fields(&reports, "kept", "text").into_iter().map(str::to_owned));
        if turn["call"].is_object() {
            let returned = played.next().unwrap().into_iter().find(|report| report["is"] == "returned").unwrap();
            match real["returned"].as_str().unwrap_or_default() {
                error if error.starts_with("error: ") => assert_eq!(returned["failed"], true, "{turn}"),
                text => assert_eq!((&returned["text"], &returned["failed"]), (&json!(text), &json!(false)), "{turn}"),
            }
        }
    }

    let trace: Vec<Value> = fs::read_to_string(top.path().join("trace.jsonl")).unwrap().lines().map(json).collect();
    assert_eq!(trace, recording.iter().flat_map(trace_as_the_driver_orders_it).collect::<Vec<_>>());
}

/// Only the recording's `first_turn` has the tools' schemas.
fn assert_tools_agree(offered: &Value, real: &Value, first_turn: &Value) {
    let mut tools = offered["tools"].as_array().unwrap().clone();
    tools.sort_by_key(|tool| tool["name"].to_string());
    let names = real["tools"].as_array().unwrap().iter().filter(|name| name.as_str().unwrap().starts_with("probe_"));
    assert!(tools.iter().map(|tool| &tool["name"]).eq(names), "{real}");
    for tool in tools {
        let recorded = &first_turn["schemas"][tool["name"].as_str().unwrap()];
        assert_eq!(tool["description"], recorded["description"].as_str().unwrap_or_default());
        assert_eq!(tool["parameters"], recorded["parameters"]);
    }
}

/// The real model calls a tool before it answers, and the scripted one after it has answered.
fn trace_as_the_driver_orders_it(line: &Value) -> Vec<Value> {
    let mut trace = line["trace"].as_array().unwrap().clone();
    // A tool that returns nothing ends the real turn without an answer.
    if line["turn"]["call"].is_object() && line["returned"].is_null() {
        trace.extend([json!(["response", "Done."]), json!(["sent"])]);
    }
    trace.sort_by_key(|entry| entry[0].as_str().unwrap().starts_with("tool: "));
    trace
}
