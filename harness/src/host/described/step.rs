//! What a script is told about a hook and about the step that it runs for.

use serde::Serialize;
use serde_json::{Value, json};

use super::description::Moment;
use super::host::DescribedHost;
use crate::host::{EventData, Happening, Turn};
use crate::model::{Event, Hook};

/// One of the plugin's hooks, as a script gets it.
#[derive(Serialize)]
pub struct HookFacts<'a> {
    event: &'a str,
    moment: Option<Moment>,
    command: &'a str,
    matcher: Option<&'a str>,
    extra: &'a Value,
}

impl DescribedHost {
    pub fn facts_of<'a>(&self, hook: &'a Hook) -> HookFacts<'a> {
        HookFacts {
            event: hook.event_name(),
            moment: self.moment_of(hook),
            command: &hook.command,
            matcher: hook.matcher.as_deref(),
            extra: &hook.extra,
        }
    }
}

/// Returns the step. It has the same keys at every moment, so that a script need not test for them.
pub fn step(event_data: &EventData, turn: &Turn) -> Value {
    let installed = &turn.installed;
    let since_prompt = turn.history.rsplit(|entry| entry.is == Happening::Prompt).next().unwrap_or_default();
    let latest = |wanted: Happening| turn.history.iter().rfind(|entry| entry.is == wanted).map(|entry| &entry.text);
    let has_replied = since_prompt.iter().any(|entry| entry.is == Happening::Reply);
    let prompt = latest(Happening::Prompt).cloned().unwrap_or_default();
    let mut step = json!({
        "session": turn.session_id,
        "turn": turn.id,
        "root": installed.root,
        "data": installed.data,
        "home": installed.home,
        "project": installed.project,
        "has_project": turn.has_project,
        "prompt": prompt,
        "parts": [prompt],
        "image": null,
        "request": turn.request,
        "continued": since_prompt.iter().any(|entry| entry.is == Happening::Reminder),
        "tool": turn.tool_call,
        "reply": latest(Happening::Reply).filter(|_| has_replied),
        "source": null,
        "subagent": false,
        "history": turn.history,
    });
    if matches!(event_data.event(), Event::Start | Event::End | Event::PreCompact | Event::PostCompact) {
        (step["request"], step["continued"], step["tool"]) = (json!(0), json!(false), Value::Null);
    }
    match event_data {
        EventData::Start { source } => step["source"] = json!(source),
        EventData::Prompt { parts, image, .. } => {
            step["prompt"] = json!(parts.join("\n"));
            step["parts"] = json!(parts);
            step["image"] = json!(image);
        }
        EventData::Stop { active, .. } => step["continued"] = json!(active),
        EventData::Other { event: Event::End | Event::PreCompact | Event::PostCompact, subject } => {
            step["source"] = json!(subject);
        }
        EventData::Tool { .. } | EventData::Other { .. } => {}
    }
    step
}
