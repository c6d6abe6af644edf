//! Codex's hooks: how they are started, their payloads, and how their text reaches the model.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::load::Codex;
use super::output::{self, DENIED};
use crate::host::common::{launch, matcher, payload};
use crate::host::{Behaviour, EventData, HookHost, Launch, Outcome, StartTime, Turn, Unknowns};
use crate::model::{Event, Hook, Output, Source};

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

    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool {
        matcher::names_or_regex(hook.matcher.as_deref(), event_data.subject(), &['|'])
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

    fn frame(&self, source: Source, text: &str, hook: &Hook, turn: &Turn) -> String {
        match source {
            Source::Reminder => {
                let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                let number =
                    turn.installed.plugin.hooks.iter().position(|declared| declared == hook).unwrap_or_default();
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
            Event::Tool | Event::Stop | Event::End => {
                "Codex acts on `{\"decision\": \"block\", \"reason\": ...}` with no other key, from a hook that is not `async`"
            }
        }
    }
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
