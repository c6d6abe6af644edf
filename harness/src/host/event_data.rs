//! The data of one event, and the turn that the event belongs to.

use serde::Serialize;
use serde_json::Value;

use super::InstalledPlugin;
use crate::model::{Event, Seen};
use crate::os::now_ms;

/// One occurrence of an event.
#[derive(Debug, Clone)]
pub enum EventData {
    Start {
        source: String,
    },
    /// A prompt. `refired` is true if the host made the prompt from a Stop hook's reminder.
    Prompt {
        parts: Vec<String>,
        image: Option<String>,
        refired: bool,
    },
    Tool {
        name: String,
        input: Value,
        id: String,
    },
    Stop {
        active: bool,
        reply: String,
    },
    /// An event outside a turn. Its own keys come from the host's [`SessionLife`](super::SessionLife).
    ///
    /// With the event of a prompt or of a Stop, it is [`Self::later_request`] or [`Self::reply`].
    Other {
        event: Event,
        subject: String,
    },
}

/// The session and the turn that an event belongs to.
#[derive(Debug, Clone)]
pub struct Turn {
    pub installed: InstalledPlugin,
    pub session_id: String,
    /// The turn's UUID. Each host formats it in its own way.
    pub id: String,
    /// The name of the tool that the model has called since the user's prompt, if it has called one.
    pub tool: Option<String>,
    /// The `name`, `input` and `id` of that call, or null.
    pub tool_call: Value,
    /// Whether the user has opened a project folder.
    pub has_project: bool,
    /// How many model requests came before the current one, since the user's prompt.
    pub request: u32,
    /// All that has happened in the session, in order. A prompt is added before its hooks run.
    pub history: Vec<HistoryEntry>,
    /// How many prompts of this session were blocked. They are not among the messages.
    pub blocked_prompts: usize,
    pub session_began: jiff::Timestamp,
    /// The messages of the session so far. A prompt is added after its hooks have run. A reply is added before its
    /// hooks run.
    pub messages: Vec<Message>,
    /// The texts of prompt hooks that the model has got in this session.
    pub prompt_texts: Vec<Seen>,
}

/// One message in the history of a session.
#[derive(Debug, Clone)]
pub struct Message {
    /// The role is `user` for prompts and reminders, `assistant` for replies, and `developer` for hook context.
    pub role: &'static str,
    pub turn_id: String,
    pub text: String,
}

/// One entry in the history from which the script of a described host writes a transcript.
#[derive(Debug, Clone, Serialize)]
pub struct HistoryEntry {
    pub is: Happening,
    pub text: String,
    /// The name of the tool, the script's label of a context, or the event whose hook gave a reminder.
    pub label: Option<String>,
    pub at_ms: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Happening {
    Prompt,
    Context,
    ToolCall,
    ToolResult,
    Reply,
    Reminder,
}

impl EventData {
    /// The host is about to ask the model again in the same turn.
    pub fn later_request() -> Self {
        Self::Other { event: Event::Prompt, subject: String::new() }
    }

    /// The model has answered a request, and the tool that it called has run.
    pub fn reply() -> Self {
        Self::Other { event: Event::Stop, subject: String::new() }
    }

    pub fn event(&self) -> Event {
        match self {
            Self::Start { .. } => Event::Start,
            Self::Prompt { .. } => Event::Prompt,
            Self::Tool { .. } => Event::Tool,
            Self::Stop { .. } => Event::Stop,
            Self::Other { event, .. } => *event,
        }
    }

    /// Returns the text that most hosts test a matcher against. They ignore the matcher if there is no such text.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Start { source } => Some(source),
            Self::Tool { name, .. } => Some(name),
            Self::Other { subject, .. } => Some(subject),
            Self::Prompt { .. } | Self::Stop { .. } => None,
        }
    }
}

impl Turn {
    pub fn new(installed: InstalledPlugin, session_id: String, id: String) -> Self {
        Self {
            installed,
            session_id,
            id,
            tool: None,
            tool_call: Value::Null,
            has_project: true,
            request: 0,
            history: Vec::new(),
            blocked_prompts: 0,
            session_began: jiff::Timestamp::now(),
            messages: Vec::new(),
            prompt_texts: Vec::new(),
        }
    }

    pub fn note(&mut self, is: Happening, text: &str, label: Option<&str>) {
        self.history.push(HistoryEntry { is, text: text.to_owned(), label: label.map(str::to_owned), at_ms: now_ms() });
    }
}
