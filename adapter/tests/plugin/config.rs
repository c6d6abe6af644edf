//! Config files and options that hold a mistake.

use std::fs;

use serde_json::json;

use crate::installed::{Installed, feed};

#[test]
fn a_config_that_cannot_be_understood_means_no_engine_call_and_one_notice() {
    let plugin = Installed::new("kimi");
    plugin.engine("say recall-hit");
    for (content, cause) in [
        (&b"{\"enabled\": false,}"[..], "trailing comma at line 1"),
        (b"{\"enabled\": \"false\"}", "must be true or false"),
        (b"{\"enabled\": null}", "`enabled` in"),
        (b"{\"skip_prefixes\": \"private\"}", "must be a list"),
        (b"false", "does not hold a JSON object"),
        (b"", "is not valid JSON"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
    ] {
        fs::write(plugin.root.join("respire.config.json"), content).unwrap();
        let session = json!({"session_id": cause});
        assert_eq!(plugin.hook("SessionStart", &session), "");
        let notice = plugin.prompt(cause, "lighthouse");
        assert!(notice.contains(cause) && notice.contains("respire.config.json"), "{notice}");
        assert_eq!(plugin.prompt(cause, "lighthouse") + &plugin.hook("Stop", &session), "");
        assert!(plugin.prompt(cause, "remember: this").starts_with("Respire receipt: not saved"));

        let server = feed(&mut plugin.shell("exec sh ./respire.sh mcp"), "");
        assert!(!server.status.success() && String::from_utf8_lossy(&server.stderr).contains(cause), "{server:?}");
    }
    assert_eq!(plugin.calls(), "");
}

#[test]
fn a_broken_file_is_not_skipped_and_fixing_it_brings_the_rules() {
    let plugin = Installed::new("qoder");
    plugin.engine("say recall-hit");
    plugin.configure(json!({}));
    let first = plugin.home.join("first.json");
    let hook = |name: &str| {
        let mut shell = plugin.shell(&format!("exec sh ./respire.sh hook {name}"));
        String::from_utf8(feed(shell.env("RESPITE_CONFIG", &first), r#"{"prompt": "lighthouse"}"#).stdout).unwrap()
    };
    std::os::unix::fs::symlink("moved.json", &first).unwrap();
    assert!(hook("session-start").contains("first.json cannot be read"));
    assert_eq!(hook("prompt") + &plugin.calls(), "");

    fs::write(plugin.home.join("moved.json"), r#"{"rsrs": null, "recall_limit": 3.0}"#).unwrap();
    let context = hook("prompt");
    assert!(context.contains("rsrs remember") && context.contains("3f9a1c42"), "{context}");
}

#[test]
fn a_hosts_option_is_judged_like_a_key() {
    let plugin = Installed::new("dsh");
    plugin.engine("say recall-hit");
    let payload = json!({"prompt": "lighthouse", "options": {"enabled": "false", "recall_limit": 1}});
    let output = feed(&mut plugin.shell("exec sh ./respire.sh hook prompt"), &payload.to_string());
    assert!(String::from_utf8_lossy(&output.stdout).contains("option `enabled` must be true or false"));
    assert_eq!(plugin.calls(), "");
    assert!(plugin.log("dsh").contains(r#""unknown_keys":["recall_limit"]"#));
}

#[test]
fn unknown_keys_are_logged_without_their_values() {
    let plugin = Installed::new("kimi");
    plugin.engine("say recall-hit");
    plugin.configure(json!({"recal_limit": "private", "log": true}));
    assert!(plugin.prompt("a", "lighthouse").contains("3f9a1c42"));
    let log = plugin.log("kimi");
    assert!(log.contains(r#""unknown_keys":["recal_limit"]"#) && !log.contains("private"), "{log}");
}
