//! Conversations through the hooks.

use std::fs;

use serde_json::{Value, json};

use crate::installed::{Installed, feed};

#[test]
fn kimi_gets_rules_and_notices_with_its_own_first_prompt() {
    let plugin = Installed::new("kimi");
    plugin.engine("case $1 in status) say status-local-only ;; recall) say recall-hit ;; esac");
    assert_eq!(plugin.hook("SessionStart", json!({"session_id": "a"})), "");

    assert!(!plugin.prompt("b", "lighthouse").contains("signed out"));
    let first = plugin.prompt("a", "lighthouse");
    assert!(first.contains("rsrs remember") && first.contains("signed out"), "{first}");
    let second = plugin.prompt("a", "lighthouse");
    assert!(second.contains("3f9a1c42 (0.71) Lighthouse deploys") && !second.contains("signed out"), "{second}");
}

#[test]
fn each_turn_of_each_session_is_reminded_once() {
    let plugin = Installed::new("kimi");
    plugin.engine("say recall-hit");
    let asks = |session: &str| plugin.hook("Stop", json!({"session_id": session})).contains("\"deny\"");
    assert_eq!([asks("a"), asks("a"), asks("b")], [true, false, true]);
    plugin.prompt("a", "/nomem");
    assert_eq!(plugin.hook("Stop", json!({"session_id": "a", "stop_hook_active": true})), "");
    assert_eq!([asks("b"), asks("a")], [false, true]);
}

#[test]
fn user_text_is_never_an_option_and_credentials_stay_out() {
    let plugin = Installed::new("kimi");
    plugin.engine("say remember-warn");
    assert!(plugin.prompt("a", "记：- $(id)").contains("saved as c47be209"));
    plugin.prompt("a", "--roots");
    assert!(plugin.prompt("a", "remember: password=hunter2").contains("not saved"));
    plugin.prompt("a", "canary DB_PASS=hunter2");
    assert_eq!(
        plugin.calls(),
        "remember|--title=- $(id)|--importance|important|--json|--|- $(id)|\nrecall|--limit|5|--titles|--json|--| --roots|\n\
         recall|--limit|5|--titles|--json|--|canary DB_PASS=|\n"
    );
    let log = plugin.log("kimi");
    assert!(log.lines().count() == 4 && !log.contains("hunter2"), "{log}");
}

#[test]
fn the_advice_on_similar_memories_deletes_none() {
    let plugin = Installed::new("kimi");
    plugin.engine("say remember-pending-duplicate");
    let receipt = plugin.prompt("a", "remember: deploys use the canary pool");
    assert!(receipt.contains("3f9a1c42"), "{receipt}");
    let skill = fs::read_to_string(plugin.root.join("skills/respire/SKILL.md")).unwrap();
    for advice in [receipt, skill] {
        assert!(advice.contains("--parent ID") && advice.contains("Do not merge") && !advice.contains("--merge-ids"));
    }
}

#[test]
fn a_stalled_recall_is_ended_with_its_children_and_keywords_take_over() {
    let plugin = Installed::new("kimi");
    plugin.configure(json!({"semantic_timeout_ms": 1500}));
    let alive = plugin.watch_alive();
    plugin.engine("case $1 in recall) { echo started >&3; sleep 20; echo survived >&3; } 3>alive & wait ;; diary) say diary-hit ;; esac");
    assert!(plugin.prompt("a", "canary").contains("3f9a1c42 (keyword match) Lighthouse deploys"));
    assert_eq!(alive.join().unwrap(), "started\n");
}

#[test]
fn bad_input_never_fails_a_hook() {
    let plugin = Installed::new("kimi");
    plugin.engine("say recall-hit");
    fs::write(plugin.home.join(".rsrs"), "a file where the state folder belongs").unwrap();
    for payload in ["", "{", "[1]", r#"{"prompt": 7}"#] {
        assert_eq!(plugin.hook("UserPromptSubmit", payload), "");
    }
    let half_emoji = r#"{"session_title": "\ud83d", "prompt": [{"type": "text", "text": "light\u0000house \ud83d"}]}"#;
    assert!(plugin.hook("UserPromptSubmit", half_emoji).contains("3f9a1c42"));
    assert!(plugin.prompt("a", &"灯塔 ".repeat(150_000)).contains("3f9a1c42"));
    assert!(feed(&mut plugin.shell("sh respire.sh hook no-such-event"), "{}").status.success());
}

#[test]
fn the_clients_newest_engine_is_the_last_resort() {
    let plugin = Installed::new("kimi");
    for version in ["1.9.0", "1.10.0", "1.10.0-beta.1"] {
        plugin.engine_at(&format!(".rsrs/client2/runtime/{version}/rsrs"), &format!("echo {version} >ran"));
    }
    let ran = || {
        plugin.prompt("a", "lighthouse");
        fs::read_to_string(plugin.home.join("ran")).unwrap()
    };
    assert_eq!(ran(), "1.10.0\n");
    plugin.engine_at(".rsrs/bin/rsrs", "echo own >ran");
    assert_eq!(ran(), "own\n");
}

#[test]
fn the_other_hosts_declared_hooks_answer_in_their_dialects() {
    for (host, root_variable, decision) in [
        ("minimax", "PLUGIN_ROOT", "block"),
        ("zcode", "ZCODE_PLUGIN_ROOT", "block"),
        ("dim", "CLAUDE_PLUGIN_ROOT", "block"),
        ("qoder", "QODER_PLUGIN_ROOT", "deny"),
        ("workbuddy", "CODEBUDDY_PLUGIN_ROOT", "block"),
        ("codex", "PLUGIN_ROOT", "block"),
    ] {
        let plugin = Installed::new(host);
        plugin.engine("say recall-hit");
        let file: Value = serde_json::from_slice(&fs::read(plugin.root.join("hooks/hooks.json")).unwrap()).unwrap();
        let run = |event: &str, prompt: &str| {
            let mut shell = plugin.shell(file["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap());
            let output = feed(shell.env(root_variable, &plugin.root), &json!({"prompt": prompt}).to_string());
            String::from_utf8(output.stdout).unwrap()
        };
        assert!(run("SessionStart", "").contains("rsrs remember"), "{host}");
        let context = run("UserPromptSubmit", "lighthouse");
        assert!(context.contains("3f9a1c42") && context.starts_with('{') == (host == "zcode"), "{host}: {context}");
        assert_eq!(serde_json::from_str::<Value>(&run("Stop", "")).unwrap()["decision"], decision, "{host}");
        if host == "workbuddy" {
            assert_eq!(run("UserPromptSubmit", "Stop hook feedback:[sh]: save it") + &run("Stop", ""), "");
        }
    }
}

/// Starts a session on Kimi, and returns what its first prompt brings.
fn briefing(plugin: &Installed, session: &str) -> String {
    plugin.hook("SessionStart", json!({"session_id": session}));
    plugin.prompt(session, "/nomem")
}

#[test]
fn the_fifth_global_flag_is_sent_as_text() {
    let plugin = Installed::new("kimi");
    plugin.engine("say recall-hit");
    plugin.prompt("a", "--host-rpc-stdio");
    assert!(plugin.calls().ends_with("|--| --host-rpc-stdio|\n"), "{}", plugin.calls());
}

#[test]
fn no_save_is_asked_for_when_the_engine_is_off_or_read_only() {
    let plugin = Installed::new("kimi");
    for (status, asks) in [("status-off", false), ("status-readonly", false), ("status-signed-in", true)] {
        plugin.engine(&format!("say {status}"));
        assert_eq!(briefing(&plugin, status).contains("rsrs remember"), asks, "{status}");
        assert_eq!(plugin.hook("Stop", json!({"session_id": status})).contains("rsrs remember"), asks, "{status}");
    }
}

#[test]
fn the_model_notice_comes_only_if_the_engine_has_no_model_at_all() {
    let plugin = Installed::new("kimi");
    plugin.engine("case $1 in status) say status-signed-in ;; model) say model ;; esac");
    let missing = json!([{"name": "quantized", "state": "baseline_missing"}]);
    for (summary, is_told) in [
        (json!({"variants": missing, "active_selection": null}), true),
        (json!({"variants": missing, "active_selection": {"model_profile": {"id": "granite-311m"}}}), false),
        (json!({"variants": [{"name": "q4", "state": "present"}]}), false),
        (json!({}), false),
    ] {
        fs::write(plugin.home.join("model.json"), format!("{}\n", json!({"status": "ok", "summary": summary})))
            .unwrap();
        assert_eq!(briefing(&plugin, &summary.to_string()).contains("no embedding model"), is_told, "{summary}");
    }
}

#[test]
fn the_download_of_the_runtime_is_left_to_the_user() {
    let plugin = Installed::new("kimi");
    plugin.engine("case $1 in --client-only) say status-runtime-down ;; *) say recall-hit ;; esac");
    fs::write(plugin.home.join("version"), "2.0.0-dev.27").unwrap();
    assert!(briefing(&plugin, "a").contains("run `rsrs` once"));
    assert!(
        plugin.prompt("a", "remember: tea is at five").contains("not saved, because the engine has not downloaded")
    );
    assert_eq!(plugin.prompt("a", "lighthouse") + &plugin.hook("Stop", json!({"session_id": "a"})), "");
    assert!(plugin.calls().lines().all(|call| call.starts_with("--client-only|")), "{}", plugin.calls());

    fs::write(plugin.home.join("version"), "1.0.19").unwrap();
    assert!(plugin.prompt("a", "lighthouse").contains("3f9a1c42"));
    fs::write(plugin.home.join("version"), "2.0.0").unwrap();
    fs::write(plugin.home.join(".rsrs/runtime.json"), "{}").unwrap();
    assert!(plugin.prompt("a", "lighthouse").contains("3f9a1c42"));
}
