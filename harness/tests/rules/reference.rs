//! The reference plugin, which is the packaged adapter, passes `--strict` on every host.

use std::fs;

use respire_adapter::Program;
use respire_conform::host;

use super::needs_hosts;
use crate::support::{PROGRAM, conform, report};
use crate::{Tests, test};

/// The rules that must be seen to pass on every command-hook host.
const HOOK_RULES: &[&str] = &["recall.reaches-model", "recall.fallback", "store.force", "stop.active"];
/// The hosts that import their plugins, each with the rules that must be seen to pass there.
const IMPORTING_HOSTS: [(&str, &[&str]); 6] = [
    ("hermes", &["recall.fallback", "store.force", "stop.asks"]),
    ("magpie", &["recall.fallback", "store.exact", "engine.scope"]),
    ("pi", &["recall.fallback", "store.force", "stop.asks"]),
    ("dsh", &["recall.fallback", "store.force", "stop.asks"]),
    ("openclaw", &["recall.fallback", "store.force", "session.rules"]),
    ("astrbot", &["recall.fallback", "store.force", "model.stores", "model.receipt", "privacy.strangers"]),
];

pub fn add_tests(tests: &mut Tests) {
    for host in host::ALL.iter().filter(|host| host.hooks().is_some()) {
        let id = host.info().id;
        let is_slow = !["kimi", "general"].contains(&id);
        tests.long.push(suite(id, HOOK_RULES).with_ignored_flag(is_slow));
    }
    tests.long.push(suite("general", &["mcp.serves", "mcp.inject"]));
    tests.long.push(test("suite::reference::with a hand-off and a guard", guarded_hand_off));
    for (id, rules) in IMPORTING_HOSTS {
        tests.long.push(needs_hosts(suite(id, rules)));
    }
}

fn suite(host: &'static str, rules: &'static [&'static str]) -> libtest_mimic::Trial {
    test(format!("suite::reference::{host}"), move || {
        report(&mut conform(&["--host", host, "--reference", "--strict", "--seed", "1"])).assert_passes(rules);
    })
}

fn guarded_hand_off() {
    let scratch = tempfile::tempdir().unwrap();
    let plugin = scratch.path().join("plugin");
    respire_adapter::package("workbuddy", &plugin, &Program::Command(vec![PROGRAM.into(), "__adapter".into()]))
        .unwrap();
    fs::write(plugin.join("respire.config.json"), r#"{"hand_off": true}"#).unwrap();
    fs::write(plugin.join("respire-conform.toml"), "[promises]\nstore = \"hand-off\"\nguard = true\n").unwrap();
    let mut command = conform(&["--host", "workbuddy", "--strict", "--only", "tool/*", "--only", "model/*"]);
    report(command.arg(&plugin)).assert_passes(&["tool.guard", "tool.taught", "model.stores"]);
}
