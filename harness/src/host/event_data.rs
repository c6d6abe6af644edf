//! The data of one event, and the turn that the event belongs to.

use serde_json::Value;

use super::InstalledPlugin;
use crate::model::{Event, Seen};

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

impl EventData {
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
            blocked_prompts: 0,
            session_began: jiff::Timestamp::now(),
            messages: Vec::new(),
            prompt_texts: Vec::new(),
        }
    }
}
