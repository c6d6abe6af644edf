//! Hook declarations: which are kept, what a bad one costs, their timeouts and their matchers.
//!
//! Verdicts are those of [`Plugin::verdict`].

use respire_conform::model::Event;
use serde_json::{Value, json};

use crate::support::data::{json, rows};
use crate::support::emulation::plugin::{HOOK_HOSTS, HOOKS_FILE, Plugin, handler, merged};
use crate::support::emulation::rig::{Rig, runs};

fn events() -> Value {
    json!({"Stop": [{"hooks": [{"type": "command", "command": "true", "timeout": 5}]}]})
}

#[test]
fn one_odd_handler_beside_a_good_one() {
    let table = r#"
        {"timeout":10}            | 2  | 2  | 2  | 2       | 2      | 2  | 2
        {"timeout":11}            | 2  | 1! | 2  | 2       | 2      | 2  | 2
        {"timeout":600}           | 2  | 1! | 2  | 0! ? 2  | 2      | 2  | 2
        {"timeout":601}           | 1! | 1! | 2  | 0! ? 2  | 2      | 2  | 2
        {"timeout":0}             | 1! | 1! | 1! | 0! ? 0! | 1! ? 2 | 2  | 2
        {"timeout":1.5}           | 1! | 1! | 2  | 0! ? 2  | 2      | 2  | 0!
        {"timeout":"5"}           | 1! | 1! | 1! | 0! ? 0! | 1! ? 2 | 0! | 0!
        {"type":"command"}        | 1! | 2  | 2  | 2       | 2      | 2  | 2
        {"type":"process"}        | 1! | 1! | 2  | 0!      | 1!     | 0! | 0!
        {"type":"prompt"}         | 1! | 1! | 1! | .       | 1      | 0! | 1
        {"type":null}             | 2  | 1! | 1! | .       | .      | .  | 0!
        {"command":""}            | 1! | 1! | 1! | .       | .      | .  | .
        {"commandWindows":"x"}    | 1! | 2  | 2  | 2       | 2      | 2  | 2
        {"statusMessage":"x"}     | 1! | 2  | 2  | 2       | 2      | 2  | 2
        {"other":1}               | 1! | 2  | 2  | 0! ? 2  | 2      | 2  | 2
        {"async":true}            | 1! | 1! | 2  | 0! ? 2  | 2      | 2  | 2
        {"asyncRewake":true}      | 1! | 1! | 2  | 0! ? 2  | 2 ? 2  | 2  | 2
        {"args":["x"]}            | 1! | 1! | 2  | 0! ? 2  | 2      | 2  | 2
        {"shell":"bash"}          | 1! | 1! | 2  | 0! ? 2  | 2      | 2  | 2
        {"if":"x"}                | 1! | 1! | 2  | 0! ? 2  | 2      | 2  | 2
        {"enabled":false}         | 1! | 2  | 1  | 0! ? 2  | 2      | 2  | 2
        {"sequential":true}       | 1! | 2  | 2  | 0! ? 2  | 2      | .  | .
        {"matcher":""}            | 2  | 1! | 2  | 2       | 2      | 2  | 2
        {"matcher":"x"}           | 2  | 2  | 2  | 1 ? 2   | 2      | 2  | 2
        {"matcher":["x"]}         | 1! | 1! | 1! | .       | .      | .  | ."#;
    for row in rows(table) {
        for (host, verdict) in HOOK_HOSTS.iter().zip(&row[1..]).filter(|(_, verdict)| **verdict != ".") {
            let mut odd = handler("odd");
            odd.as_object_mut().unwrap().extend(json(row[0]).as_object().unwrap().clone());
            let plugin = Plugin::new(host, &[(Event::Prompt, handler("true")), (Event::Stop, odd)]);
            assert_eq!(plugin.verdict(), *verdict, "{host} {}", row[0]);
        }
    }
}

#[test]
fn odd_hook_files() {
    let good = json!({"type": "command", "command": "true", "timeout": 5});
    let bad = json!({"type": "x"});
    let beside = |event: &str| json!({"hooks": merged(events(), &json!({event: events()["Stop"]}))});
    let cases = [
        // minimax, zcode, dim, qoder, workbuddy, codex
        (json!({"description": "d", "hooks": events()}), ["1", "1", "1", "1", "1", "1"]),
        (json!({"other": 1, "hooks": events()}), ["1", "1", "0! ? 1", "1", "1", "0!"]),
        (events(), ["1", "0!", "0! ? 1", "refused", "1", "0!"]),
        (merged(events(), &json!({"version": 1})), ["1", "0!", "0! ? 1", "refused", "0!", "0!"]),
        (beside("Elsewhere"), ["1!", "1!", "0! ? 1!", "1!", "1", "1"]),
        (beside("sessionStart"), ["1!", "1!", "0! ? 1!", "1!", "1!", "1!"]),
        (beside("SessionEnd"), ["1", "1!", "0! ? 1!", "1", "1", "1"]),
        (
            json!({"hooks": {"Stop": [{"hooks": [good, bad]}, {"hooks": [good]}]}}),
            ["2!", "1!", "0! ? 0!", "2!", "0!", "0!"],
        ),
        (json!("not an object"), ["refused", "0!", "0!", "refused", "0!", "0!"]),
    ];
    for (file, verdicts) in cases {
        for (host, verdict) in HOOK_HOSTS[1..].iter().zip(verdicts) {
            assert_eq!(Plugin::simple(host).file(HOOKS_FILE, &file).verdict(), verdict, "{host} {file}");
        }
    }
}

#[test]
fn the_manifests_hooks_beside_the_default_file() {
    let cases = [
        // zcode, dim, qoder, workbuddy, codex
        (json!(null), ["1", "0 ? 1", "1", "1", "1"]),
        (json!("./hooks/hooks.json"), ["1", "1", "1", "1", "1"]),
        (json!("hooks/hooks.json"), ["1", "1", "refused", "1", "1"]),
        (json!("./wrapped.json"), ["2", "1", "1", "2", "1"]),
        (json!("./bare.json"), ["1!", "0! ? 1", "1", "2", "0!"]),
        (json!("./missing.json"), ["1!", "0!", "refused", "1!", "0!"]),
        (json!("./../outside.json"), ["1!", "0!", "refused", "1!", "1!"]),
        (events(), ["2", "0 ? 1", "1", "2", "1!"]),
        (json!({"hooks": events()}), ["1! ? 2", "0 ? 1", "refused", "1!", "1"]),
    ];
    let plugin = |host: &str, hooks: &Value| {
        let files = Plugin::simple(host).file("bare.json", events()).file("wrapped.json", json!({"hooks": events()}));
        files.file("../outside.json", json!({"hooks": events()})).with(&json!({"hooks": hooks}))
    };
    for (hooks, verdicts) in cases {
        for (host, verdict) in HOOK_HOSTS[2..].iter().zip(verdicts) {
            assert_eq!(plugin(host, &hooks).verdict(), verdict, "{host} {hooks}");
        }
    }
    for (host, verdict) in [("zcode", "3"), ("qoder", "2")] {
        assert_eq!(plugin(host, &json!(["./wrapped.json", events()])).verdict(), verdict, "{host}");
    }
    assert_eq!(Plugin::simple("codex").moved(HOOKS_FILE, "hooks.json").verdict(), "0");
}

#[test]
fn minimax_counts_the_handlers_of_every_event() {
    assert_eq!(Plugin::new("minimax", &vec![(Event::Stop, handler("true")); 65]).verdict(), "64!");
    assert_eq!(Plugin::simple("minimax").file(HOOKS_FILE, json!({"SessionEnd": events()["Stop"]})).verdict(), "0");
}

#[test]
fn timeouts_have_each_hosts_unit_and_default() {
    let table = r#"
        kimi      | {}                               | 30000
        minimax   | {}                               | 5000
        zcode     | {}                               | 60000
        zcode     | {"timeout":1.5}                  | 1500
        zcode     | {"timeout":9,"timeoutMs":250}    | 250
        zcode     | {"timeout":9,"type":"process"}   | 60000
        dim       | {"timeout":20}                   | 20000
        qoder     | {}                               | 600000
        workbuddy | {}                               | 60000
        codex     | {}                               | 600000"#;
    for row in rows(table) {
        let plugin = Plugin::new(row[0], &[(Event::Stop, merged(json!({"command": "true"}), &json(row[1])))]);
        assert_eq!(plugin.loaded().hooks[0].timeout_ms.to_string(), row[2], "{row:?}");
    }
    assert_eq!(Plugin::new("dim", &[(Event::Stop, json!({"command": "true"}))]).verdict(), "1 ? 1");
}

#[test]
fn matchers_select_by_each_hosts_rules() {
    let table = "
        SessionStart     | startup|resume | kimi minimax zcode dim qoder workbuddy codex | -
        SessionStart     | resume         | -                   | kimi minimax zcode dim qoder workbuddy codex
        SessionStart     | tart           | kimi                | minimax zcode qoder
        SessionStart     | ^sta.*         | kimi minimax zcode qoder | -
        SessionStart     | resume,startup | minimax             | kimi zcode
        SessionStart     | *              | minimax zcode       | kimi
        SessionStart     | (              | -                   | kimi zcode
        UserPromptSubmit | nothing        | minimax zcode qoder workbuddy codex | kimi
        UserPromptSubmit | ^hello         | kimi                | -
        PreToolUse       | Bash           | kimi zcode dim qoder workbuddy codex | minimax
        PreToolUse       | exec           | dim                 | codex
        PreToolUse       | as             | kimi qoder          | zcode minimax
        Stop             | .+             | minimax zcode qoder workbuddy codex | kimi";
    for row in rows(table) {
        let event = Event::named(row[0]).unwrap();
        for (hosts, count) in [(row[2], 1), (row[3], 0)] {
            for host in hosts.split(' ').filter(|host| *host != "-") {
                let plugin = Plugin::new(host, &[(event, merged(handler("true"), &json!({"matcher": row[1]})))]);
                assert_eq!(runs(&Rig::new(plugin).say_and_run("hello", "ls"), event).len(), count, "{host} {row:?}");
            }
        }
    }
}
