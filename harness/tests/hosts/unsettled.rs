//! Links, repeated keys and other odd parts on Codex and WorkBuddy. Each has the verdict of the real host, or two
//! verdicts if nothing settles it. Verdicts are those of [`Plugin::verdict`].

use respire_conform::host::{Assume, Unknowns};
use respire_conform::model::{Delivery, Event};
use serde_json::json;

use crate::support::data::{json, rows};
use crate::support::emulation::plugin::{HOOKS_FILE, Plugin, handler};
use crate::support::emulation::rig::{Rig, texts};

#[test]
fn manifest_keys_that_decide_whether_hooks_run() {
    let table = r#"
        codex     | {"hooks":{}}                 | 0!
        codex     | {"hooks":[]}                 | 1
        codex     | {"defaultEnabled":false}     | 1
        codex     | {"name":"a..b"}              | refused
        workbuddy | {"hooks":{}}                 | 1
        workbuddy | {"defaultEnabled":false}     | refused
        workbuddy | {"defaultEnabled":true}      | 1
        workbuddy | {"version":["1"]}            | refused
        workbuddy | {"dependencies":[]}          | 1
        workbuddy | {"dependencies":["another"]} | refused ? 1"#;
    for row in rows(table) {
        assert_eq!(Plugin::simple(row[0]).with(&json(row[1])).verdict(), row[2], "{row:?}");
    }
}

#[test]
fn members_beside_a_sound_event() {
    let table = r#"
        "_comment": ["A note"]                                                    | 1      | 0!
        "_comment": "A note", "_comment": "Again"                                 | 1      | 0!
        "SessionEnd": [], "SessionEnd": []                                        | 0!     | 1
        "SessionEnd": [{"hooks": [{"type": "prompt", "prompt": "Done?"}]}]        | 1      | 1
        "Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}]}]              | 1      | 0! ? 1
        "Stop": [{"hooks": [{"type": "mcp_tool", "server": "a", "tool": "b"}]}]   | 1! ? 1 | 0!"#;
    let sound = r#""UserPromptSubmit": [{"hooks": [{"type": "command", "command": "true"}]}]"#;
    for row in rows(table) {
        for (host, verdict) in ["codex", "workbuddy"].into_iter().zip(&row[1..]) {
            let plugin = Plugin::simple(host).file(HOOKS_FILE, format!(r#"{{"hooks": {{{}, {sound}}}}}"#, row[0]));
            assert_eq!(plugin.verdict(), *verdict, "{host} {}", row[0]);
        }
    }
}

#[test]
fn a_doubt_names_the_part_and_says_what_settles_it() {
    let plugin = Plugin::simple("workbuddy").with(&json!({"dependencies": ["another"]}));
    let unknowns = Unknowns::new(Assume::Best);
    plugin.host.load(&plugin.folder(), &unknowns).unwrap();
    let question = r#"what the host does with ["another"] as the value of `dependencies` (`--live` settles it)"#;
    assert_eq!(Vec::from_iter(unknowns.asked()), [question]);
}

#[test]
fn codex_installs_no_link() {
    for (host, seen) in [("codex", &[][..]), ("workbuddy", &["found"])] {
        let plugin = Plugin::new(host, &[(Event::Prompt, handler("cat \"$CLAUDE_PLUGIN_ROOT/link\""))]);
        let plugin = plugin.file("real", "found").link("link", "real");
        assert_eq!(texts(&Rig::new(plugin).say("hi")), seen, "{host}");
    }
    let linked = Plugin::simple("codex").moved(HOOKS_FILE, "real.json").link(HOOKS_FILE, "../real.json");
    assert_eq!(linked.verdict(), "0!");
}

#[test]
fn workbuddy_gives_a_hook_the_defaults_of_its_options() {
    let command = "printf %s '${user_config.mode}' \"$CODEBUDDY_PLUGIN_OPTION_MAX_HITS\"";
    let plugin = || Plugin::new("workbuddy", &[(Event::Prompt, handler(command))]);
    let options = json!({"userConfig": {"mode": {"default": "fast"}, "max-hits": {"default": 5}}});
    assert_eq!(texts(&Rig::new(plugin().with(&options)).say("hi")), ["fast5"]);
    assert_eq!(plugin().with(&json!({"userConfig": {"mode": {}}})).verdict(), "0!");
}

#[test]
fn on_codex_a_stop_hook_that_halts_overrules_the_others() {
    let blocks = (Event::Stop, handler(r#"echo '{"decision":"block","reason":"Go on"}'"#));
    let halts = (Event::Stop, handler(r#"echo '{"continue":false}'"#));
    assert_eq!(Rig::new(Plugin::new("codex", &[blocks, halts])).say("hi").continuations, 0);
}

#[test]
fn on_codex_a_failure_blocks_only_if_the_handler_asks_for_that() {
    for (policy, blocks) in [("continue", false), ("block", true)] {
        let failing = json!({"command": "exit 1", "onFailure": policy});
        let observed = Rig::new(Plugin::new("codex", &[(Event::Prompt, failing)])).say("hi");
        assert_eq!(matches!(observed.prompt, Some(Delivery::Blocked(_))), blocks, "{policy}");
    }
}
