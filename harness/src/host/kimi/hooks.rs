//! Kimi Code's hooks. The prompt is an array, and Stop hooks run after the turn has ended.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::load::{Kimi, variables};
use super::{output, session, slash};
use crate::host::common::{launch, matcher, payload, wrapper};
use crate::host::{
    Behaviour, EventData, HookHost, Launch, OnTimeout, OnWindows, Outcome, SessionLife, Turn, Unknowns, WindowsShell,
};
use crate::model::{Event, Hook, Output, Source};

/// The end of the wrapper around a hook's text.
pub(crate) const CLOSING: &str = "\n</hook_result>";

/// Returns the start of the wrapper around the text of a hook for `event`.
pub(crate) fn opening(event: Event) -> String {
    format!("<hook_result hook_event=\"{}\">\n", event.name())
}

impl HookHost for Kimi {
    fn behaviour(&self, _: &Unknowns) -> Behaviour {
        Behaviour {
            on_timeout: OnTimeout::TermThenKillGroup,
            continuations: Some(1),
            merges_equal_commands: true,
            ..Behaviour::default()
        }
    }

    fn session_id(&self, uuid: &str) -> String {
        format!("session_{uuid}")
    }

    /// Whether hooks run for this event. A plugin's command reaches the model without a prompt hook.
    fn fires(&self, event_data: &EventData, turn: &Turn) -> bool {
        let EventData::Prompt { parts, .. } = event_data else { return true };
        !parts.first().is_some_and(|text| slash::runs_command(text, &turn.installed))
    }

    fn session_life(&self) -> &'static SessionLife {
        &super::life::LIFE
    }

    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool {
        let subject = match event_data {
            EventData::Prompt { parts, .. } => parts.join(" "),
            other => other.subject().unwrap_or_default().to_owned(),
        };
        hook.matcher.as_ref().is_none_or(|pattern| matcher::matches(pattern, &subject))
    }

    fn on_windows(&self, hook: &Hook) -> Option<OnWindows> {
        Some(OnWindows::in_shell(WindowsShell::Cmd, hook))
    }

    fn launch(&self, hook: &Hook, turn: &Turn, _: &Unknowns) -> Launch {
        let installed = &turn.installed;
        launch::in_shell("/bin/sh", hook.command.clone(), &installed.root, installed, variables(installed))
    }

    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value {
        let is_start = event_data.event() == Event::Start;
        let common = json!({
            "hook_event_name": event_data.event(),
            "session_id": turn.session_id,
            "cwd": turn.installed.project,
            "client_type": "kimi_code_cli",
            "session_title": if is_start { None } else { session::title(turn) },
            "agent_id": if is_start { None } else { Some("main") },
        });
        let specific = match event_data {
            EventData::Start { source } => {
                json!({"source": source, "session_title": session::title(turn), "model": "mock", "profile": "agent"})
            }
            EventData::Prompt { parts, image, .. } => {
                let texts = parts.iter().map(|text| json!({"type": "text", "text": text}));
                let skills = parts.iter().flat_map(|text| slash::skill_parts(text, turn));
                // The host stores an image, and names it by a digest.
                let url = format!("kimi-file://f_{}", "5e".repeat(32));
                let images = image.iter().map(|_| json!({"type": "image_url", "imageUrl": {"url": url}}));
                json!({"prompt": skills.chain(texts).chain(images).collect::<Value>(), "is_steer": false})
            }
            EventData::Tool { name, input, id } => json!({"tool_name": name, "tool_input": input, "tool_call_id": id}),
            EventData::Stop { active, reply } => {
                let step = if turn.tool.is_some() && !active { 2 } else { 1 };
                json!({
                    "turn_id": session::turn_number(turn),
                    "step": step,
                    "first_step_of_turn": step == 1,
                    "finish_reason": "completed",
                    "usage": {"inputOther": 1, "output": 1, "inputCacheCreation": 0},
                    "response_text": reply,
                    "transcript_path": session::transcript_path(turn),
                    "stop_hook_active": active,
                })
            }
            EventData::Other { .. } => Value::Null,
        };
        payload::join([common, specific])
    }

    fn history(&self, event_data: &EventData, turn: &Turn) -> Vec<(PathBuf, String)> {
        if event_data.event() != Event::Stop {
            return Vec::new();
        }
        vec![(session::transcript_path(turn), session::transcript(turn))]
    }

    fn read(&self, hook: &Hook, output: &Output, _: &Turn, _: &Unknowns) -> Outcome {
        output::read(hook.event, output)
    }

    fn combine(&self, hooks: &[Hook], runs: &mut [(&Output, Outcome)], turn: &Turn) {
        match hooks.first().map(|hook| hook.event) {
            Some(Event::Start) => wrapper::share(runs, &opening(Event::Start), CLOSING),
            Some(Event::Tool) => output::check_updated_input(runs, turn.tool.as_deref()),
            _ => {}
        }
    }

    fn frame(&self, source: Source, text: &str, hook: &Hook, _: &Turn) -> String {
        match source {
            Source::Start | Source::Prompt => format!("{}{text}{CLOSING}", opening(hook.event)),
            _ => text.to_owned(),
        }
    }

    fn frame_denial(&self, reason: &str) -> String {
        format!("<system>ERROR: Tool execution failed.</system>\n{reason}")
    }

    fn advice(&self, event: Event) -> &'static str {
        match event {
            Event::Start => {
                "On SessionStart, Kimi takes only `hookSpecificOutput.additionalContext`, and no plain text"
            }
            Event::Prompt => "Kimi takes plain text or `{\"message\": ...}`",
            _ => {
                "Kimi acts only on `hookSpecificOutput.permissionDecision: \"deny\"` with a `permissionDecisionReason`"
            }
        }
    }
}
