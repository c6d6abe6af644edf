//! Command hooks: the payload fields and output forms that hosts share, and the points where they differ.

use std::collections::HashMap;

use serde::Deserialize;
use serde_bytes::ByteBuf;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::shim::Shim;
use crate::config::Options;
use crate::event::{Delivery, Event, Kind, Reply};

/// A hook that the adapter answers.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Hook {
    SessionStart,
    Prompt,
    Tool,
    Stop,
    /// A call of one of the package's own tools. Only a shim sends it.
    Call,
}

impl Hook {
    /// The hooks that a manifest declares.
    pub const ALL: [Self; 4] = [Self::SessionStart, Self::Prompt, Self::Tool, Self::Stop];

    pub fn event_name(self) -> &'static str {
        match self {
            Self::SessionStart => "SessionStart",
            Self::Prompt => "UserPromptSubmit",
            Self::Tool => "PreToolUse",
            Self::Stop => "Stop",
            Self::Call => "ToolCall",
        }
    }

    /// Returns the hook's name on the adapter's command line.
    pub fn argument(self) -> &'static str {
        match self {
            Self::SessionStart => "session-start",
            Self::Prompt => "prompt",
            Self::Tool => "tool",
            Self::Stop => "stop",
            Self::Call => "call",
        }
    }
}

/// The fields of a payload. Each is parsed only when it is needed, so that one invalid field does not affect the others.
pub(super) type Fields<'a> = HashMap<String, &'a RawValue>;

/// The way in which one host's hooks pass their input and output.
#[derive(Clone)]
pub struct Hooks {
    pub delivery: Delivery,
    /// Returns the event in a payload. The error is the outcome to write to the log.
    pub(super) event: fn(&Self, Hook, &Fields<'_>) -> Result<Event, &'static str>,
    /// Reads the payload's `prompt`.
    pub prompt: fn(&RawValue) -> Option<String>,
    /// The prefixes of the prompts that the host writes itself.
    pub host_prompt_prefixes: &'static [&'static str],
    /// Formats text for the model as the hook's output.
    pub context: fn(Hook, &str) -> String,
    /// Formats the output that makes the model continue its turn.
    pub continuation: fn(&str) -> Value,
    /// The shim that runs the hooks, if the host imports its plugins.
    pub shim: Option<Shim>,
}

impl Hooks {
    /// Returns the most common dialect: a string prompt, plain text for context, and `decision: block` to continue.
    pub(super) const fn standard(max_chars: usize) -> Self {
        Self {
            delivery: Delivery { at_session_start: true, after_compaction: true, max_chars, has_shell: true },
            event: Self::standard_event,
            prompt: string,
            host_prompt_prefixes: &[],
            context: |_, text| text.to_owned(),
            continuation: |reason| json!({"decision": "block", "reason": reason}),
            shim: None,
        }
    }

    /// Returns the event in a payload. The error is the outcome to write to the log.
    pub fn decode(&self, hook: Hook, payload: &[u8]) -> Result<Event, &'static str> {
        let payload = String::from_utf8_lossy(payload);
        let fields = serde_json::from_str(payload.trim_start_matches('\u{feff}')).map_err(|_| "bad-payload")?;
        (self.event)(self, hook, &fields)
    }

    /// Returns the event in a payload that has the field names of most hosts.
    fn standard_event(&self, hook: Hook, fields: &Fields<'_>) -> Result<Event, &'static str> {
        let field = |name: &str| fields.get(name).copied();
        let kind = match hook {
            Hook::Tool => {
                let input: Value =
                    serde_json::from_str(field("tool_input").ok_or("no-command")?.get()).unwrap_or_default();
                Kind::Command(input["command"].as_str().ok_or("no-command")?.to_owned())
            }
            Hook::Call => {
                Kind::Call(serde_json::from_str(field("call").ok_or("bad-call")?.get()).map_err(|_| "bad-call")?)
            }
            // A model wrote a subagent's prompt, and the user's turn goes on after the subagent's end.
            _ if field("agent_id").and_then(string).is_some_and(|agent| agent != "main") => return Err("subagent"),
            Hook::SessionStart => {
                let is_compacted = field("source").and_then(string).is_some_and(|source| source == "compact");
                let is_heard =
                    if is_compacted { self.delivery.after_compaction } else { self.delivery.at_session_start };
                Kind::SessionStart { is_heard }
            }
            Hook::Prompt => {
                let text = field("prompt").and_then(self.prompt).ok_or("bad-prompt")?;
                if self.host_prompt_prefixes.iter().any(|start| text.trim_start().starts_with(start)) {
                    return Err("host-prompt");
                }
                Kind::Prompt(text)
            }
            Hook::Stop => Kind::Stop { continued: field("stop_hook_active").is_some_and(|flag| flag.get() == "true") },
        };
        Ok(Event { session: field("session_id").and_then(string).unwrap_or_default(), kind })
    }

    /// Returns the host's options for the plugin, which a shim puts in the payload.
    pub fn options(&self, payload: &[u8]) -> Option<Options> {
        #[derive(Deserialize)]
        struct Payload {
            options: Map<String, Value>,
        }
        let name = self.shim.as_ref()?.option_name;
        let payload: Payload = serde_json::from_slice(payload).ok()?;
        Some(Options { values: payload.options, name })
    }

    /// Returns the hook's output for a reply, or `None` if the hook prints nothing.
    pub fn encode(&self, hook: Hook, reply: &Reply) -> Option<String> {
        match reply {
            Reply::Nothing => None,
            Reply::Context(text) => Some((self.context)(hook, text)),
            Reply::Briefing { rules, notices } if self.shim.is_some() => {
                Some(json!({"rules": rules, "context": notices.join("\n\n")}).to_string())
            }
            Reply::Briefing { rules, notices } => {
                let mut text = rules.clone();
                for notice in notices {
                    text.push_str("\n\n");
                    text.push_str(notice);
                }
                Some((self.context)(hook, &text))
            }
            Reply::Deny(reason) => {
                let denial = json!({
                    "hookEventName": hook.event_name(), "permissionDecision": "deny", "permissionDecisionReason": reason,
                });
                Some(json!({"hookSpecificOutput": denial}).to_string())
            }
            Reply::Continue(reason) => Some((self.continuation)(reason).to_string()),
        }
    }
}

/// Reads a JSON string. It is read as bytes, because a JavaScript host can send half of a surrogate pair.
pub(super) fn string(value: &RawValue) -> Option<String> {
    if !value.get().starts_with('"') {
        return None;
    }
    let bytes = ByteBuf::deserialize(value).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
