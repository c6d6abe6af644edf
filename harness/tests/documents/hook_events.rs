//! The payloads and replies on the pages of the hosts that run command hooks.

use std::collections::BTreeMap;
use std::path::Path;

use respire_conform::host::{self, Assume, Effect, EventData, HookHost, Host, InstalledPlugin, Turn, Unknowns};
use respire_conform::model::{Ending, Event, Hook, LoadedPlugin, Output, Source};
use serde_json::json;

use crate::pages::{assert_section, fenced, host_page};

const PROMPT: &str = "deploy pipeline";
const TIME: &str = "2026-01-01T12:00:00.000Z";
const HOOKS_FILE: &str = "hooks/hooks.json";

#[test]
fn each_command_hook_host_has_its_payloads_and_working_replies() {
    for host in host::ALL {
        let Some(hooks) = host.hooks().filter(|_| host.described().is_none()) else { continue };
        let mut turn = example_turn(*host, hooks);
        let mut section = String::new();
        for event_data in example_events(hooks) {
            section += &describe(hooks, &event_data, &turn);
            if event_data.event() == Event::Prompt {
                turn.messages.push(host::Message { role: "user", turn_id: turn.id.clone(), text: PROMPT.to_owned() });
            }
        }
        assert_section(&host_page(host.info().id), "events", &section);
    }
}

/// A turn whose paths, ids and times are the same in every run.
fn example_turn(host: &dyn Host, hooks: &dyn HookHost) -> Turn {
    let home = Path::new("/home/user");
    let manifest = host.info().marker_files[0].to_owned();
    let plugin = LoadedPlugin { name: "my-plugin".to_owned(), manifest, ..LoadedPlugin::default() };
    let installed = InstalledPlugin {
        root: home.join(host.root(&plugin)),
        data: host.data(&plugin).map(|data| home.join(data)),
        home: home.to_owned(),
        project: home.join("project"),
        tmp: "/tmp".into(),
        env: BTreeMap::new(),
        plugin,
    };
    let session_id = hooks.session_id("11111111-1111-4111-8111-111111111111");
    let turn = Turn::new(installed, session_id, "22222222-2222-4222-8222-222222222222".to_owned());
    Turn { session_began: TIME.parse().unwrap(), ..turn }
}

fn example_events(hooks: &dyn HookHost) -> [EventData; 4] {
    let input = json!({"command": "rm notes.md"});
    [
        EventData::Start { source: "startup".to_owned() },
        EventData::Prompt { parts: vec![PROMPT.to_owned()], image: None, refired: false },
        EventData::Tool { name: hooks.shell_tool().to_owned(), input, id: "call_1".to_owned() },
        EventData::Stop { active: false, reply: "Done.".to_owned() },
    ]
}

/// The part of a page about one event.
fn describe(hooks: &dyn HookHost, event_data: &EventData, turn: &Turn) -> String {
    let event = event_data.event();
    let (purpose, text, source) = match event {
        Event::Start => ("give text to the model", "Use rsrs to recall and save memories.", Source::Start),
        Event::Prompt => ("give text to the model", "Memory: deploys use the canary pool.", Source::Prompt),
        Event::Tool => ("deny the tool call", "Do not delete the notes.", Source::Tool),
        _ => ("continue the turn", "Save what matters with rsrs.", Source::Reminder),
    };
    let mut part = format!("### {}\n\nThe hook reads this on stdin:\n\n", event.name());
    let mut payload = hooks.payload(event_data, turn);
    if let Some(timestamp) = payload.get_mut("timestamp") {
        *timestamp = TIME.into();
    }
    part += &fenced("json", &serde_json::to_string_pretty(&payload).unwrap());

    let hook = Hook { event, command: "python3 hook.py".to_owned(), file: HOOKS_FILE.to_owned(), ..Hook::default() };
    let Some((reply, own_wrapper)) = working_reply(hooks, &hook, text, turn) else {
        assert_eq!(event, Event::Start, "none of the usual replies works for {}", turn.installed.plugin.manifest);
        return part + "The host gives the model nothing that this hook prints.\n\n";
    };
    part += &format!("To {purpose}, print this and exit with 0:\n\n");
    part += &fenced(if reply == text { "text" } else { "json" }, &reply);

    let received = match own_wrapper {
        Some(wrapped) => wrapped,
        None if event == Event::Tool => hooks.frame_denial(text),
        None => hooks.frame(source, text, &hook, turn),
    };
    if received != text {
        part += "The model then receives:\n\n";
        part += &fenced("text", &received);
    }
    part
}

/// The first usual reply that has the wanted effect in both the worst and the best case.
///
/// The second value is `text` as the model receives it, if the host has a special wrapper for that reply.
fn working_reply(hooks: &dyn HookHost, hook: &Hook, text: &str, turn: &Turn) -> Option<(String, Option<String>)> {
    let event = hook.event;
    let context = json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}).to_string();
    let block = json!({"decision": "block", "reason": text}).to_string();
    let decision = json!({"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": text});
    let deny = json!({"hookSpecificOutput": decision}).to_string();
    let (replies, wanted) = match event {
        Event::Start | Event::Prompt => ([context, text.to_owned()], Effect::Context(text.to_owned())),
        Event::Tool => ([deny, block], Effect::Block(text.to_owned())),
        _ => ([block, deny], Effect::Block(text.to_owned())),
    };
    for reply in replies {
        let output = Output { ending: Ending::Exit(0), stdout: format!("{reply}\n"), stderr: String::new() };
        let worst = hooks.read(hook, &output, turn, &Unknowns::new(Assume::Worst));
        let best = hooks.read(hook, &output, turn, &Unknowns::new(Assume::Best));
        if worst == best && worst.effect == wanted && worst.misread.is_none() {
            return Some((reply, worst.framed));
        }
    }
    None
}
