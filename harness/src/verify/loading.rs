//! The cases about loading. They show which hooks still run when a manifest, a hook file or a handler is unusual.

use serde_json::{Value, json};

use super::case::{HOOKS_FILE, event_map, handler, merged};
use super::{Case, Files};
use crate::host::common::agent_plugins::MANIFEST_SCHEMA;
use crate::model::Event;
use crate::play::real::ProbeLayout;

pub fn cases(layout: &ProbeLayout) -> Vec<Case> {
    let hook_files = if layout.inline_hooks { Vec::new() } else { hook_files(layout) };
    let all = [manifests(layout), handlers(layout), hook_files].concat();
    all.into_iter().map(|(name, files)| Case::with_plugin(format!("loading/{name}"), files)).collect()
}

/// Returns a prompt hook that records `name` when it runs.
fn noting_hook(name: &str) -> (Event, Value) {
    (Event::Prompt, handler(&format!("note {name}")))
}

fn with_file(mut files: Files, path: &str, content: impl ToString) -> Files {
    files.insert(path.to_owned(), content.to_string().into());
    files
}

fn with_comment(json: &str) -> String {
    format!("// A note\n{json}")
}

fn with_trailing_comma(json: &str) -> String {
    format!("{},}}", &json[..json.len() - 1])
}

fn manifests(layout: &ProbeLayout) -> Vec<(String, Files)> {
    let plugin = |keys: Value| layout.plugin(&[noting_hook("sound")], &keys);
    let skill = "---\nname: notes\ndescription: Keeps notes\n---\nKeep notes.\n";
    let portable = json!({"$schema": MANIFEST_SCHEMA, "name": "probe", "version": "1.0.0", "description": "A probe"});
    let other = json!({"hooks": event_map(&[noting_hook("other")])});
    let rewritten = |change: fn(&str) -> String| {
        let files = plugin(json!({}));
        let manifest = change(files[layout.manifest_file].text());
        with_file(files, layout.manifest_file, manifest)
    };
    let all = [
        ("sound", plugin(json!({}))),
        ("capital-in-name", plugin(json!({"name": "Probe"}))),
        ("no-version", plugin(json!({"version": null}))),
        ("dot-in-name", plugin(json!({"name": "my.probe"}))),
        ("space-in-name", plugin(json!({"name": "my probe"}))),
        ("chinese-name", plugin(json!({"name": "记忆"}))),
        ("space-in-version", plugin(json!({"version": "1.0 beta"}))),
        ("description-list", plugin(json!({"description": ["A probe"]}))),
        ("apps-list", plugin(json!({"apps": []}))),
        ("interface-string", plugin(json!({"interface": "Probe"}))),
        ("interface-object", plugin(json!({"interface": {"displayName": "Probe", "capabilities": [], "other": 1}}))),
        ("interface-name-object", plugin(json!({"interface": {"displayName": {"en": "Probe"}}}))),
        ("interface-capabilities-string", plugin(json!({"interface": {"capabilities": "Read"}}))),
        ("short-version", plugin(json!({"version": "1.0"}))),
        ("version-number", plugin(json!({"version": 1}))),
        ("no-description", plugin(json!({"description": null}))),
        ("author-string", plugin(json!({"author": "A Team"}))),
        ("author-object", plugin(json!({"author": {"name": "A Team"}}))),
        ("keywords-string", plugin(json!({"keywords": "memory"}))),
        ("repository-object", plugin(json!({"repository": {"type": "git"}, "homepage": "none"}))),
        ("skills-missing", plugin(json!({"skills": "./skills"}))),
        ("servers-missing", plugin(json!({"mcpServers": "./.mcp.json"}))),
        ("manifest-with-comment", rewritten(with_comment)),
        ("manifest-with-last-comma", rewritten(with_trailing_comma)),
        ("unknown-manifest-key", plugin(json!({"other": 1}))),
        ("skills-without-dot", with_file(plugin(json!({"skills": "skills"})), "skills/notes/SKILL.md", skill)),
        ("broken-manifest", with_file(plugin(json!({})), layout.manifest_file, "{\"name\":")),
        ("manifest-with-bom", rewritten(|json| format!("\u{feff}{json}"))),
        ("root-plugin-json", with_file(plugin(json!({})), "plugin.json", portable)),
        ("hooks-path", with_file(plugin(json!({"hooks": "./other.json"})), "other.json", other)),
    ];
    all.map(|(name, files)| (name.to_owned(), files)).into()
}

fn handlers(layout: &ProbeLayout) -> Vec<(String, Files)> {
    let unusual_keys = [
        ("timeout-11", json!({"timeout": 11})),
        ("timeout-601", json!({"timeout": 601})),
        ("timeout-0", json!({"timeout": 0})),
        ("timeout-fraction", json!({"timeout": 2.5})),
        ("timeout-string", json!({"timeout": "5"})),
        ("type-command", json!({"type": "command"})),
        ("type-process", json!({"type": "process"})),
        ("unknown-handler-key", json!({"other": 1})),
        ("empty-matcher", json!({"matcher": ""})),
        ("broken-matcher", json!({"matcher": "("})),
        ("empty-command", json!({"command": ""})),
        ("async-false", json!({"async": false})),
        ("async-string", json!({"async": "false"})),
        ("shell-bash", json!({"shell": "bash"})),
        ("shell-path", json!({"shell": "/bin/sh"})),
        ("args", json!({"args": []})),
        ("enabled-false", json!({"enabled": false})),
        ("status-message", json!({"statusMessage": "Recalling"})),
        ("status-message-number", json!({"statusMessage": 1})),
        ("command-windows", json!({"commandWindows": "exit 0"})),
        ("command-windows-list", json!({"commandWindows": ["exit"]})),
    ];
    let unusual = unusual_keys.map(|(name, keys)| (name, (Event::Stop, merged(noting_hook(name).1, &keys))));
    let plugin = |unusual: &[(Event, Value)]| layout.plugin(&[&[noting_hook("sound")], unusual].concat(), &json!({}));
    if layout.faults_stay_local {
        return vec![("odd-handlers".to_owned(), plugin(&unusual.map(|(_, handler)| handler)))];
    }
    unusual.map(|(name, handler)| (name.to_owned(), plugin(&[handler]))).into()
}

fn hook_files(layout: &ProbeLayout) -> Vec<(String, Files)> {
    let events = event_map(&[noting_hook("sound")]);
    let other = event_map(&[noting_hook("other")]);
    let declaring = |hooks: Value| layout.plugin(&[noting_hook("sound")], &json!({"hooks": hooks}));
    let file = |content: String| with_file(layout.plugin(&[], &json!({})), HOOKS_FILE, content);
    let unknown_event = merged(events.clone(), &json!({"Elsewhere": other[Event::Prompt.name()]}));
    let whole = json!({"hooks": events}).to_string();
    let with_stop = |stop: Value| file(json!({"hooks": merged(events.clone(), &json!({"Stop": stop}))}).to_string());
    let command = &noting_hook("odd").1["command"];
    let unusual = json!({"type": "command", "command": command});
    let all = [
        ("hook-file-with-comment", file(with_comment(&whole))),
        ("hook-file-with-last-comma", file(with_trailing_comma(&whole))),
        ("handler-without-group", with_stop(json!([unusual]))),
        ("group-without-list", with_stop(json!({"hooks": [unusual]}))),
        ("empty-event", with_stop(json!([]))),
        ("empty-group", with_stop(json!([{"hooks": []}]))),
        ("unknown-group-key", with_stop(json!([{"description": "A note", "hooks": [unusual]}]))),
        ("null-matcher", with_stop(json!([{"matcher": null, "hooks": [unusual]}]))),
        ("null-timeout", with_stop(json!([{"hooks": [{"type": "command", "command": command, "timeout": null}]}]))),
        ("no-type", with_stop(json!([{"hooks": [{"command": command}]}]))),
        ("hooks-list", with_file(declaring(json!(["./other.json"])), "other.json", json!({"hooks": other}))),
        ("hooks-default-path", declaring(format!("./{HOOKS_FILE}").into())),
        ("broken-hook-file", file("{\"hooks\":".to_owned())),
        ("hook-file-with-bom", file(format!("\u{feff}{}", json!({"hooks": events})))),
        ("events-at-top", file(events.to_string())),
        ("unknown-top-key", file(json!({"other": 1, "hooks": events}).to_string())),
        ("unknown-event", file(json!({"hooks": unknown_event}).to_string())),
        ("hooks-path-without-dot", with_file(declaring("other.json".into()), "other.json", json!({"hooks": other}))),
        ("hooks-path-missing", declaring("./missing.json".into())),
        ("hooks-inline", declaring(other.clone())),
        ("hooks-inline-wrapped", declaring(json!({"hooks": other}))),
    ];
    all.map(|(name, files)| (name.to_owned(), files)).into()
}
