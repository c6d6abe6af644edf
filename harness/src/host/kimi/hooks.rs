//! Kimi Code's hooks. The prompt is an array, SessionStart output is ignored, and the only JSON that blocks is a
//! denial.

use serde_json::{Value, json};

use super::load::{Kimi, variables};
use crate::host::common::reply::{Reply, first_non_blank, js_trim};
use crate::host::common::{launch, matcher, payload};
use crate::host::{Behaviour, EventData, HookHost, Launch, OnTimeout, Outcome, Turn, Unknowns};
use crate::model::{Ending, Event, Hook, Output, Source};

impl HookHost for Kimi {
    fn behaviour(&self, _: &Unknowns) -> Behaviour {
        Behaviour {
            on_timeout: OnTimeout::TermThenKillGroup,
            continuations: Some(1),
            stop_after_last: false,
            merges_equal_commands: true,
            tells_of_blocked_prompt: true,
            ..Behaviour::default()
        }
    }

    fn session_id(&self, uuid: &str) -> String {
        format!("session_{uuid}")
    }

    /// Whether hooks run for this event. Skill and plugin commands reach the model without a prompt hook.
    fn fires(&self, event_data: &EventData, turn: &Turn) -> bool {
        let EventData::Prompt { parts, .. } = event_data else { return true };
        let owner = parts.first().and_then(|text| text.strip_prefix('/')?.split_once(':'));
        owner.is_none_or(|(owner, _)| owner != "skill" && owner != turn.installed.plugin.name)
    }

    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool {
        let subject = match event_data {
            EventData::Prompt { parts, .. } => parts.join(" "),
            other => other.subject().unwrap_or_default().to_owned(),
        };
        hook.matcher.as_ref().is_none_or(|pattern| matcher::matches(pattern, &subject))
    }

    fn launch(&self, hook: &Hook, turn: &Turn, _: &Unknowns) -> Launch {
        let installed = &turn.installed;
        launch::in_shell("/bin/sh", hook.command.clone(), &installed.root, installed, variables(installed))
    }

    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value {
        let common = json!({
            "hook_event_name": event_data.event(),
            "session_id": turn.session_id,
            "cwd": turn.installed.project,
            "client_type": "kimi_code_cli",
            "session_title": if event_data.event() == Event::Start { None } else { turn.session_title.as_ref() },
        });
        let specific = match event_data {
            EventData::Start { source } => {
                json!({"source": source, "session_title": turn.session_title, "model": "mock", "profile": "agent"})
            }
            EventData::Prompt { parts, image, .. } => {
                let texts = parts.iter().map(|text| json!({"type": "text", "text": text}));
                let images = image.iter().map(|url| json!({"type": "image_url", "imageUrl": {"url": url}}));
                json!({"prompt": texts.chain(images).collect::<Value>(), "is_steer": false})
            }
            EventData::Tool { name, input, id } => json!({"tool_name": name, "tool_input": input, "tool_call_id": id}),
            EventData::Stop { active, .. } => json!({"stop_hook_active": active}),
        };
        payload::join([common, specific])
    }

    fn read(&self, hook: &Hook, output: &Output, _: &Turn, _: &Unknowns) -> Outcome {
        let event = hook.event;
        let block =
            |reason: &str| Outcome::block(first_non_blank(&[reason, &format!("Blocked by {} hook", event.name())]));
        match output.ending {
            _ if event == Event::Start => return Outcome::NOTHING,
            Ending::Exit(0) => {}
            Ending::Exit(2) => return block(&output.stderr),
            _ => return Outcome::NOTHING,
        }
        let reply = Reply::parse(js_trim(&output.stdout));
        let message = reply.as_ref().and_then(|reply| reply.text("message").or(reply.specific_text("message")));
        let message = if event == Event::Prompt { message } else { None };
        match &reply {
            Some(reply) if reply.denies() => block(message.or(reply.denial_reason()).unwrap_or_default()),
            _ if event == Event::Prompt => Outcome::context(js_trim(message.unwrap_or(&output.stdout))),
            _ => Outcome::NOTHING,
        }
    }

    fn frame(&self, source: Source, text: &str, _: &Hook, _: &Turn) -> String {
        match source {
            Source::Prompt => format!("<hook_result hook_event=\"UserPromptSubmit\">\n{text}\n</hook_result>"),
            _ => text.to_owned(),
        }
    }

    fn frame_denial(&self, reason: &str) -> String {
        format!("Wall time: 0.000 seconds\n<system>ERROR: Tool execution failed.</system>\n{reason}")
    }

    fn advice(&self, event: Event) -> &'static str {
        match event {
            Event::Start => {
                "Kimi never gives SessionStart output to the model; use `systemPromptPath`, or wait for the first prompt"
            }
            Event::Prompt => {
                "Kimi sends `prompt` as an array of content parts, never a string, and takes plain text or `{\"message\": ...}` back"
            }
            Event::Tool | Event::Stop | Event::End => {
                "Kimi acts only on `hookSpecificOutput.permissionDecision: \"deny\"` with a `permissionDecisionReason`"
            }
        }
    }
}
