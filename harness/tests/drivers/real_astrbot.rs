//! The probe plugins and the adapter's package in the real AstrBot.
//!
//! AstrBot takes minutes to install, so only the weekly workflow runs these tests. It gives them a network with only
//! loopback.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use fake_rsrs::{Engine, Memory, Setup};
use respire_adapter::{Program, package};
use serde_json::{Value, json};

use super::astrbot::{install_probes, markers_in, source};
use crate::support::PROGRAM;
use crate::support::data::{json, recorded_lines, recordings};

const TITLE: &str = "deploy pipeline builds with vite";
const BODY: &str = "The cache is cleared on Mondays.";
const ID: &str = "3f9a1c42-7b0e-4d55-9a31-6c2e8f40b7d1";

/// Plays the turns in the file `turns`, and returns the lines that `real_host.py` prints.
fn play(top: &Path, turns: &Path) -> Vec<Value> {
    let program = which::which("astrbot").expect("`.ci/install-hosts astrbot` installs it").canonicalize().unwrap();
    let output = Command::new(program.with_file_name("python"))
        .args([&source("real_host.py"), turns])
        .env_clear()
        .envs([("HOME", top), ("TMPDIR", top)])
        .env("PATH", format!("{}/bin:/usr/bin:/bin", top.display()))
        .env("LANG", "C.UTF-8")
        .current_dir(top)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(json).collect()
}

/// Leaves the host's own wording out of a line. Only the first turn keeps the schemas of the probe's tools.
fn shorten(line: &mut Value, is_first_turn: bool) {
    let fields = line.as_object_mut().unwrap();
    if let Some(Value::Array(sent)) = fields.get_mut("sent") {
        for text in sent.iter_mut().filter(|text| !text.as_str().unwrap().is_ascii() || text.to_string().len() > 20) {
            *text = json!("<HOST_TEXT>");
        }
    }
    let Some(messages) = fields.shift_remove("messages") else { return };
    fields.insert("markers".to_owned(), json!(markers_in(&messages.to_string())));
    let tools = fields["tools"].as_array().unwrap().clone();
    fields["tools"] = tools.iter().map(|tool| tool["name"].clone()).collect();
    if is_first_turn {
        let named = tools.iter().map(|tool| (tool["name"].as_str().unwrap(), tool.clone()));
        fields.insert("schemas".to_owned(), named.filter(|(name, _)| name.starts_with("probe_")).collect());
    }
}

#[test]
#[ignore = "needs the real `astrbot` on PATH"]
fn the_real_astrbot_behaves_as_recorded() {
    let top = tempfile::tempdir().unwrap();
    install_probes(top.path());
    let mut lines = play(top.path(), &source("turns.json"));
    for (index, line) in lines.iter_mut().enumerate() {
        shorten(line, index == 1);
    }
    if std::env::var_os("RECORD").is_some() {
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        fs::write(recordings("astrbot").join("probe.jsonl"), text).unwrap();
    }
    let recorded = recorded_lines("astrbot", "probe.jsonl");
    lines[0]["version"] = recorded[0]["version"].clone();
    assert_eq!(lines.len(), recorded.len());
    for (line, recorded) in lines.iter().zip(&recorded) {
        assert_eq!(line, recorded);
    }
}

#[test]
#[ignore = "needs the real `astrbot` on PATH"]
fn the_adapter_recalls_and_stores_in_the_real_astrbot() {
    let scratch = tempfile::tempdir().unwrap();
    let top = scratch.path();
    let memories = vec![Memory { id: Some(ID.into()), title: TITLE.into(), content: BODY.into(), ..Memory::default() }];
    let engine = Engine::create(&top.join("engine"), &Setup { memories, ..Setup::default() }).unwrap();
    engine.install(&top.join("bin/rsrs"), &[PROGRAM.into(), "__engine".into()], "path").unwrap();
    fs::create_dir_all(top.join("data/plugins")).unwrap();
    let program = Program::Command(vec![PROGRAM.into(), "__adapter".into()]);
    package("astrbot", &top.join("data/plugins/respire"), &program).unwrap();
    let show = json!({"name": "respire_show", "arguments": {"id": ID}});
    let remember = json!({"name": "respire_remember", "arguments": {"content": "invoices close every quarter"}});
    let turns = json!([
        {"say": "deploy pipeline", "call": show},
        {"say": "remember: standup moves to nine thirty"},
        {"say": "thanks", "call": remember},
        {"say": "deploy pipeline", "call": show, "chat": {"sender": 8}},
        {"say": "deploy pipeline", "call": show, "chat": {"group": 1}},
        {"say": "remember: a stranger was here", "chat": {"sender": 8}},
    ]);
    fs::write(top.join("turns.json"), turns.to_string()).unwrap();

    let lines = play(top, &top.join("turns.json"));
    let holds = |line: usize, field: &str, text: &str| lines[line][field].to_string().contains(text);
    assert!(holds(1, "messages", "respire_remember") && holds(1, "messages", TITLE), "{}", lines[1]);
    assert!(holds(1, "returned", BODY), "{}", lines[1]);
    assert!(holds(2, "messages", "saved as"), "{}", lines[2]);
    assert!(holds(3, "returned", "saved as"), "{}", lines[3]);
    for line in [4, 5] {
        assert_eq!(lines[line]["asked"], true);
        assert!(!holds(line, "messages", TITLE) && !holds(line, "returned", BODY), "{}", lines[line]);
    }
    let contents: Vec<String> = engine.memories().unwrap().into_iter().map(|memory| memory.content).collect();
    assert_eq!(contents, [BODY, "standup moves to nine thirty", "invoices close every quarter"]);
}
