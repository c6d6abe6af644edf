//! The adapter on the hosts that import it, and a machine that lacks a program.

use std::process::{Command, Output};

use serde_json::Value;

fn conform(host: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_respire-conform"));
    command.args(["--host", host, "--strict", "--seed", "1", "--format", "json"]);
    command
}

fn assert_passes(output: &Output, rules: &[&str]) {
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let results = report["results"].as_array().unwrap();
    let amiss = results.iter().filter(|result| result["verdict"] != "pass" && result["verdict"] != "not-applicable");
    let amiss: Vec<_> =
        amiss.map(|result| format!("{} {} {}", result["rule"], result["scenario"], result["message"])).collect();
    assert_eq!((output.status.code(), amiss), (Some(0), Vec::new()), "on {}", report["host"]);
    for rule in rules {
        assert!(results.iter().any(|result| result["rule"] == *rule && result["verdict"] == "pass"), "{rule}");
    }
}

#[test]
fn the_adapter_recalls_and_stores() {
    for host in ["hermes", "magpie", "dsh", "openclaw"] {
        let only = ["--only", "recall/later-turn", "--only", "store/receipt", "--only", "store/emoji"];
        let output = conform(host).arg("--reference").args(only).output().unwrap();
        // On Magpie the adapter hands a store to the model, so there is no receipt.
        let store_rule = if host == "magpie" { "store.exact" } else { "store.receipt" };
        assert_passes(&output, &["recall.reaches-model", store_rule]);
    }
}

#[test]
#[ignore = "plays whole suites, one of them in the real `pi`"]
fn the_adapter_passes_strictly() {
    let own_rules = [
        ("hermes", "stop.asks"),
        ("magpie", "engine.scope"),
        ("pi", "stop.asks"),
        ("dsh", "stop.asks"),
        ("openclaw", "session.rules"),
    ];
    for (host, own_rule) in own_rules {
        assert_passes(
            &conform(host).arg("--reference").output().unwrap(),
            &["recall.fallback", if host == "magpie" { "store.exact" } else { "store.force" }, own_rule],
        );
    }
}

#[test]
fn a_missing_pi_is_one_message_and_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let output = conform("pi").arg("--reference").env("PATH", folder.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("`npm install --global @earendil-works/pi-coding-agent`"));
}

#[test]
fn a_missing_or_old_interpreter_is_one_message_and_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let complaint = || {
        let output = conform("magpie").arg("--reference").env("PATH", folder.path()).output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(complaint().contains("`node` 20.6 or newer, and none is on PATH"));
    let node = folder.path().join("node");
    let script = format!("[ \"$1\" = --version ] && echo v18.20.0 || echo '{}'", node.display());
    respire_conform::os::write_script(&node, &script).unwrap();
    assert!(complaint().contains("the one on PATH is `v18.20.0`"));
}
