//! Files that no host expects end in a verdict, never in a panic or a hang.

use respire_conform::host;
use respire_conform::model::{Ending, Event};
use serde_json::json;

use crate::support::data::json;
use crate::support::emulation::plugin::{HOOK_HOSTS, HOOKS_FILE, Plugin, SKILL, handler, marketplace, merged};
use crate::support::emulation::rig::{Rig, runs};

#[test]
fn an_unreadable_manifest_is_refused() {
    for host in host::ALL
        .iter()
        .filter(|host| {
            host.importing().is_none()
                && host.described().is_none()
                && !respire_conform::play::real::always_plays_itself(**host)
        })
        .map(|host| host.info().id)
    {
        for text in ["", "{", "[]", "null", &"[".repeat(100_000)] {
            let plugin = Plugin::simple(host);
            let file = plugin.manifest_file();
            assert_eq!(plugin.file(file, text).verdict(), "refused", "{host}");
        }
    }
}

#[test]
fn only_minimax_and_workbuddy_skip_a_bom_before_the_manifest() {
    for host in HOOK_HOSTS {
        let plugin = Plugin::simple(host);
        let file = plugin.manifest_file();
        let text = format!("\u{feff}{}", std::fs::read_to_string(plugin.folder().join(file)).unwrap());
        assert_eq!(plugin.file(file, &text).verdict() != "refused", ["minimax", "workbuddy"].contains(&host), "{host}");
    }
}

#[test]
fn workbuddy_skips_one_before_a_marketplace_too() {
    let listing = format!("\u{feff}{}", marketplace(&json!("./probe")));
    let plugin = Plugin::simple("workbuddy").in_subfolder("probe").file(".codebuddy-plugin/marketplace.json", listing);
    assert_eq!(plugin.verdict(), "1");
}

#[test]
fn values_of_the_wrong_type_declare_no_hook() {
    for value in
        ["null", "true", "-1", "1e300", r#""""#, r#""\u0000""#, "[]", "[[null]]", "{}", r#"{"a":[1]}"#].map(json)
    {
        let files = [
            json!({"hooks": value}),
            json!({"hooks": {"Stop": value}}),
            json!({"hooks": {"Stop": [value, {"hooks": value}, {"hooks": [value]}]}}),
        ];
        let others = json!({"skills": value, "mcpServers": {"s": value}, "sessionStart": value, "version": value});
        for (host, file) in HOOK_HOSTS[1..].iter().flat_map(|host| files.iter().map(move |file| (host, file))) {
            let plugin = Plugin::simple(host).file(HOOKS_FILE, file).with(&others);
            assert!(plugin.verdict().starts_with(['0', 'r']), "{host} {file}");
            let listed = plugin
                .file(".claude-plugin/marketplace.json", json!({"name": "m", "plugins": [value, {"source": value}]}));
            assert!(listed.verdict().starts_with(['0', 'r']), "{host} {file}");
        }
        assert_eq!(Plugin::simple("kimi").with(&json!({"hooks": [value]})).verdict(), "0!");
    }
}

#[test]
fn odd_skills_are_unlisted() {
    let aliases: String = (0..40).map(|n| format!("k{0}: &k{0} [*k{n}, *k{n}]\n", n + 1)).collect();
    for front in [format!("k0: &k0 x\n{aliases}"), format!("k:\n{}x\n", "- ".repeat(50_000))] {
        let plugin =
            Plugin::simple("zcode").file("skills/notes/SKILL.md", SKILL.replace("name:", &format!("{front}name:")));
        assert!(plugin.loaded().skills[0].unlisted.as_ref().unwrap().contains("limit"));
    }
    let looping = Plugin::simple("zcode").link("skills/loop", ".").file("skills/notes/SKILL.md/file", "");
    assert!(looping.loaded().skills[0].unlisted.is_some());
}

#[test]
fn names_stay_inside_the_sandbox() {
    // Most hosts refuse a name with a slash, so only their version is odd.
    for (host, name) in [("dim", "../../../../../../x"), ("qoder", "a"), ("codex", "a"), ("workbuddy", "a")] {
        let rig = Rig::new(Plugin::simple(host).with(&json!({"name": name, "version": ".."})));
        let mut folders = [&rig.installed.root].into_iter().chain(&rig.installed.data);
        assert!(folders.all(|folder| folder.canonicalize().unwrap().starts_with(&rig.installed.home)), "{host}");
    }
}

#[test]
fn odd_handlers_are_played() {
    let ending = |keys| {
        let mut rig = Rig::new(Plugin::new("zcode", &[(Event::Start, merged(handler("true"), &keys))]));
        runs(&rig.say("hi"), Event::Start).first().map(|run| run.output.ending.clone())
    };
    assert_eq!(ending(json!({"timeout": 1e300})), Some(Ending::Exit(0)));
    assert!(matches!(ending(json!({"command": "a\0b"})), Some(Ending::NotStarted(_))));
    assert!(matches!(ending(json!({"shell": ""})), Some(Ending::NotStarted(_))));
    let nested = |depth| json!({"matcher": format!("{}startup{}", "(".repeat(depth), ")".repeat(depth))});
    assert_eq!([ending(nested(200)), ending(nested(50_000))], [Some(Ending::Exit(0)), None]);
}
