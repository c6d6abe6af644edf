//! The dialect of Google Antigravity 1.4.7 and later, whose payloads hold the user's prompt.
//!
//! The package has no tool hook, because this host denies the tool whenever such a hook fails.

use serde_json::{Map, json};

use super::hooks::{Fields, string};
use super::{Hook, Hooks, Host};
use crate::event::{Event, Kind};
use crate::package::{File, handler_in_root, manifest};
use crate::places::variable;

const EVENTS: [(&str, Hook); 3] =
    [("SessionStart", Hook::SessionStart), ("PreInvocation", Hook::Prompt), ("Stop", Hook::Stop)];

pub const HOST: Host = Host {
    name: "antigravity",
    hooks: Some(Hooks {
        event,
        // The rules must last for the whole conversation. Hits and receipts are for one prompt.
        context: |hook, text| {
            let step = match hook {
                Hook::SessionStart => json!({"systemMessage": {"systemMessage": text}}),
                _ => json!({"ephemeralMessage": text}),
            };
            json!({"injectSteps": [step]}).to_string()
        },
        continuation: |reason| json!({"decision": "continue", "reason": reason}),
        // The host's limit is unknown, so the smallest limit of any other host is used.
        ..Hooks::standard(2400)
    }),
    files: |platforms| {
        let mut events = Map::new();
        for (name, hook) in EVENTS {
            events.insert(name.to_owned(), json!([handler_in_root(platforms, hook, 20)]));
        }
        vec![manifest("plugin.json", json!({})), File::json("hooks.json", &json!({"respire": events}))]
    },
    data_folder: Some(|| variable("PLUGIN_DATA")),
    promises: || json!({"no_session_rules": false, "store_needs_parent": false}),
    ..Host::DEFAULT
};

fn event(_: &Hooks, hook: Hook, fields: &Fields<'_>) -> Result<Event, &'static str> {
    let raw = |name: &str| fields.get(name).map(|value| value.get());
    let text = |name: &str| fields.get(name).copied().and_then(string);
    let prompt = text("lastUserInput");
    let kind = match hook {
        Hook::SessionStart => Kind::SessionStart { is_heard: true },
        _ if prompt.as_deref() == Some("") => return Err("subagent"),
        // This hook runs before each model request of a turn, with the same prompt.
        Hook::Prompt if raw("invocationNum").is_some_and(|number| number != "0") => return Err("later-request"),
        Hook::Prompt => Kind::Prompt(prompt.ok_or("bad-prompt")?),
        Hook::Stop if raw("error").is_some_and(|error| error != "\"\"") => return Err("failed-turn"),
        Hook::Stop => Kind::Stop { continued: raw("continuationActive") == Some("true") },
        Hook::Tool | Hook::Call => return Err("no-command"),
    };
    Ok(Event { session: text("conversationId").unwrap_or_default(), kind })
}
