//! Look-alikes of the published plugins for ZCode, Dim, Qoder and WorkBuddy: the same declarations and output forms,
//! with scripts of our own. A doubt or a loss here would be a false alarm on every one of their releases.

use respire_conform::model::{Delivery, Ending, Event};
use respire_conform::os::write_script;
use serde_json::{Value, json};

use crate::support::emulation::plugin::{HOOKS_FILE, Plugin, SKILL, merged};
use crate::support::emulation::rig::{Rig, runs, texts};

fn hooks_file(host: &str) -> Value {
    let prefix = match host {
        "qoder" => "QODER",
        "workbuddy" => "CODEBUDDY",
        _ => "CLAUDE",
    };
    let group = |event: Event| {
        let run = |program| format!(r#"{program} "${{{prefix}_PLUGIN_ROOT}}/hooks/main.py" {}"#, event.name());
        let pythons = format!("{} || {}", run("python3"), run("python"));
        let command = match host {
            "zcode" => format!(
                r#"powershell -NoProfile -File "${{CLAUDE_PLUGIN_ROOT}}/scripts/main.ps1" {} || {pythons}"#,
                event.name()
            ),
            "workbuddy" => format!("{pythons} || {}", run("py -3")),
            _ => pythons,
        };
        let matcher = match (event, host) {
            (Event::Start, "qoder") => Some("startup|resume|clear|compact|new"),
            (Event::Start, _) => Some("startup|resume|clear|compact"),
            (Event::Tool, "zcode" | "qoder" | "dim") => Some("Bash|mcp__respire__memory_remember"),
            _ => None,
        };
        let windows = json!({"commandWindows": (host == "dim").then(|| run("py -3"))});
        let handler =
            merged(json!({"type": "command", "command": command, "timeout": 20, "statusMessage": "s"}), &windows);
        (event.name().to_owned(), json!([merged(json!({"hooks": [handler]}), &json!({"matcher": matcher}))]))
    };
    merged(
        json!({"hooks": Value::Object(Event::ALL.map(group).into_iter().collect())}),
        &json!({"description": (host != "zcode").then_some("d")}),
    )
}

fn script(host: &str) -> String {
    let deny = |event| json!({"hookSpecificOutput": {"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": event}});
    let stop = match host {
        "qoder" => json!({"decision": "deny", "reason": "Stop"}),
        "workbuddy" => merged(deny("Stop"), &json!({"reason": "Stop"})),
        _ => json!({"decision": "block", "reason": "Stop"}),
    };
    let context = if host == "zcode" { r#"{"additionalContext":"%s"}"# } else { "%s" };
    let tool = deny("PreToolUse");
    format!(
        r#"case $1 in Stop) grep -q '"stop_hook_active":true' || echo '{stop}';; PreToolUse) echo '{tool}';; *) printf '{context}' "$1";; esac"#
    )
}

fn look_alike(host: &str) -> Plugin {
    let author = json!({"name": "a"});
    let page = "https://example.org";
    let (keys, market_file, source) = match host {
        "zcode" => (
            json!({"description_i18n": {"en": "d"}, "author": author, "homepage": page, "repository": page, "license": "MIT", "keywords": ["k"], "skills": "./skills"}),
            ".claude-plugin/marketplace.json",
            "./",
        ),
        "dim" => (
            json!({"skills": "./skills/", "interface": {"displayName": "D", "defaultPrompt": ["p"]}}),
            ".claude-plugin/marketplace.json",
            "./",
        ),
        "qoder" => (
            json!({"displayName": "D", "descriptionZh": "记", "author": author, "homepage": page, "repository": page, "license": "MIT", "keywords": ["k"], "category": "c", "tags": ["t"], "skills": "./skills/"}),
            ".qoder-plugin/marketplace.json",
            "./",
        ),
        _ => (
            json!({"keywords": ["k"], "category": "c", "author": author, "skills": "./skills"}),
            ".codebuddy-plugin/marketplace.json",
            "./plugins/probe",
        ),
    };
    let plugin = Plugin::simple(host).with(&keys).with(&json!({"hooks": "./hooks/hooks.json"}));
    let plugin = plugin
        .file(HOOKS_FILE, hooks_file(host))
        .file("hooks/main.py", script(host))
        .file("skills/notes/SKILL.md", SKILL);
    let plugin = if source == "./" { plugin } else { plugin.in_subfolder(source) };
    plugin.file(market_file, crate::support::emulation::plugin::marketplace(&json!(source)))
}

#[test]
fn they_load_and_are_heard_without_doubt_or_loss() {
    for host in ["zcode", "dim", "qoder", "workbuddy"] {
        let plugin = look_alike(host);
        let loaded = plugin.loaded();
        assert_eq!(
            (loaded.hooks.len(), &loaded.dropped_hooks[..], &loaded.skills[0].unlisted),
            (4, &[][..], &None),
            "{host}"
        );

        let mut rig = Rig::new(plugin);
        write_script(&rig.sandbox.bin().join("python3"), r#"exec sh "$@""#).unwrap();
        write_script(&rig.sandbox.bin().join("powershell"), "echo 'powershell: not found' >&2; exit 127").unwrap();
        let observed = rig.say_and_run("hi", "ls");
        let mut heard = texts(&observed);
        heard.sort();
        assert_eq!(heard, ["PreToolUse", "SessionStart", "Stop", "UserPromptSubmit"], "{host}");
        assert_eq!(
            (&observed.tool, observed.continuations),
            (&Some(Delivery::Blocked("PreToolUse".into())), 1),
            "{host}"
        );
        let mut all = Event::ALL.into_iter().flat_map(|event| runs(&observed, event));
        assert!(all.all(|run| run.misread.is_none() && run.output.ending == Ending::Exit(0)), "{host}");
        assert!(rig.unknowns().is_empty(), "{host}: {:?}", rig.unknowns());
    }
}
