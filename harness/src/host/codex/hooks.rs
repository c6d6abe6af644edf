//! Codex's hooks: how they are started, their payloads, and how their text reaches the model.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::hook_files::EVENTS;
use super::load::Codex;
use super::output::{self, DENIED};
use crate::host::common::{launch, payload};
use crate::host::{
    Behaviour, EventData, HookHost, Launch, OnWindows, Outcome, SessionLife, StartTime, Turn, Unknowns, WindowsShell,
};
use crate::model::{Event, Hook, LoadedPlugin, Output, Source};

impl HookHost for Codex {
    fn behaviour(&self, _: &Unknowns) -> Behaviour {
        Behaviour {
            socket_stdio: false,
            start: StartTime::BeforeFirstPrompt,
            delivers_late: true,
            delivers_plain_late: true,
            gives_every_reason: true,
            ..Behaviour::default()
        }
    }

    fn session_life(&self) -> &'static SessionLife {
        &super::life::LIFE
    }

    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool {
        hook.matcher.as_deref().zip(event_data.subject()).is_none_or(|(matcher, subject)| matches(matcher, subject))
    }

    fn on_windows(&self, hook: &Hook) -> Option<OnWindows> {
        Some(OnWindows { reads_windows_command: true, ..OnWindows::in_shell(WindowsShell::PowerShell, hook) })
    }

    fn launch(&self, hook: &Hook, turn: &Turn, _: &Unknowns) -> Launch {
        let installed = &turn.installed;
        let variables = launch::prefixed(
            &["", "CLAUDE_"],
            &[("PLUGIN_ROOT", installed.root_text()), ("PLUGIN_DATA", installed.data_text())],
        );
        launch::in_shell(
            "/bin/bash",
            launch::substitute(&hook.command, &variables),
            &installed.project,
            installed,
            variables,
        )
    }

    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value {
        let event = event_data.event();
        let turn_id = if event == Event::Start { None } else { Some(&turn.id) };
        let common = json!({
            "session_id": turn.session_id, "turn_id": turn_id,
            "transcript_path": transcript_path(turn), "cwd": turn.installed.project, "hook_event_name": event,
            "model": "mock", "permission_mode": "default",
        });
        let specific = match event_data {
            EventData::Start { source } => json!({"source": source}),
            EventData::Prompt { parts, .. } => json!({"prompt": parts.join("\n")}),
            EventData::Tool { name, input, id } => {
                json!({"tool_name": name, "tool_input": {"command": input["command"]}, "tool_use_id": id})
            }
            EventData::Stop { active, reply } => json!({"stop_hook_active": active, "last_assistant_message": reply}),
            EventData::Other { .. } => Value::Null,
        };
        payload::join([common, specific])
    }

    fn history(&self, _: &EventData, turn: &Turn) -> Vec<(PathBuf, String)> {
        let timestamp = format!("{:.3}", turn.session_began);
        let meta = json!({"session_id": turn.session_id, "id": turn.session_id, "cwd": turn.installed.project});
        let environment =
            format!("<environment_context>\n  <cwd>{}</cwd>\n</environment_context>", turn.installed.project_text());
        let mut entries = vec![("session_meta", meta), message_entry("user", &environment)];
        for messages in turn.messages.chunk_by(|one, next| one.turn_id == next.turn_id) {
            let context = json!({"turn_id": messages[0].turn_id, "cwd": turn.installed.project, "model": "mock"});
            entries.push(("turn_context", context));
            for message in messages {
                entries.push(message_entry(message.role, &message.text));
            }
        }
        let mut content = String::new();
        for (ordinal, (kind, payload)) in entries.into_iter().enumerate() {
            let line = json!({"timestamp": timestamp, "ordinal": ordinal, "type": kind, "payload": payload});
            content.push_str(&format!("{line}\n"));
        }
        vec![(transcript_path(turn), content)]
    }

    fn read(&self, hook: &Hook, output: &Output, turn: &Turn, _: &Unknowns) -> Outcome {
        output::read(hook, output, turn)
    }

    fn combine(&self, hooks: &[Hook], runs: &mut [(&Output, Outcome)], _: &Turn) {
        if let [first, _, ..] = hooks {
            output::drop_overruled_blocks(first.event, runs);
        }
    }

    fn frame(&self, source: Source, text: &str, hook: &Hook, turn: &Turn) -> String {
        match source {
            Source::Reminder => {
                let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                let number = stop_hook_number(hook, &turn.installed.plugin);
                format!(
                    "<hook_prompt hook_run_id=\"stop:{number}:{}\">{escaped}</hook_prompt>",
                    turn.installed.root.join(&hook.file).display()
                )
            }
            _ => text.to_owned(),
        }
    }

    fn frame_denial(&self, reason: &str) -> String {
        format!("{DENIED}{reason}")
    }

    fn advice(&self, event: Event) -> &'static str {
        match event {
            Event::Start | Event::Prompt => {
                "Codex takes plain text that does not start with `[` or `{`, or `hookSpecificOutput` with `hookEventName` and `additionalContext` and no unknown key"
            }
            _ => {
                "Codex acts on `{\"decision\": \"block\", \"reason\": ...}` with no other key, from a hook that is not `async`"
            }
        }
    }
}

/// Tests a matcher, which is a list of exact names or else a regular expression in Rust's dialect.
fn matches(matcher: &str, subject: &str) -> bool {
    let is_name_list = matcher.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '|');
    match matcher {
        "" | "*" => true,
        _ if is_name_list => matcher.split('|').any(|name| name == subject),
        _ => regex::Regex::new(matcher).is_ok_and(|regex| regex.is_match(subject)),
    }
}

/// Returns the number that Codex gives a Stop hook. It counts file by file, and in each file event by event.
fn stop_hook_number(hook: &Hook, plugin: &LoadedPlugin) -> usize {
    let played = plugin.hooks.iter().map(|other| (other.event.name(), other));
    let unplayed = plugin.other_hooks.iter().map(|(event, other)| (event.as_str(), other));
    let mut all: Vec<(&str, &Hook)> = played.chain(unplayed).collect();
    // A hook whose matcher is invalid gets no number, on the events that have matchers.
    all.retain(|(event, other)| {
        let is_valid = |matcher: &str| matcher == "*" || regex::Regex::new(matcher).is_ok();
        matches!(*event, "UserPromptSubmit" | "Stop") || other.matcher.as_deref().is_none_or(is_valid)
    });
    all.sort_by_key(|(event, other)| {
        let file = plugin.hooks.iter().position(|first| first.file == other.file);
        (file, EVENTS.iter().position(|known| known == event))
    });
    all.iter().position(|(_, other)| *other == hook).unwrap_or_default()
}

fn transcript_path(turn: &Turn) -> PathBuf {
    let name = turn.session_began.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S");
    turn.installed.home.join(format!(".codex/sessions/{name}-{}.jsonl", turn.session_id))
}

/// Returns the type and the payload of a message's line in the history file.
fn message_entry(role: &str, text: &str) -> (&'static str, Value) {
    let content = json!([{"type": payload::text_part_type(role), "text": text}]);
    ("response_item", json!({"type": "message", "role": role, "content": content}))
}
