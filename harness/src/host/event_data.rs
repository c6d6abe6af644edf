//! The data of one event, and the turn that the event belongs to.

use serde_json::Value;

use super::InstalledPlugin;
use crate::model::Event;

/// One occurrence of an event.
#[derive(Debug, Clone)]
pub enum EventData {
    Start {
        source: String,
    },
    /// `refired` marks a prompt that the host made from a reminder.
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
}

/// The session and turn that a firing belongs to.
#[derive(Debug, Clone)]
pub struct Turn {
    pub installed: InstalledPlugin,
    pub session_id: String,
    /// A UUID; hosts dress it as they like.
    pub id: String,
    pub session_title: Option<String>,
    pub session_began: jiff::Timestamp,
    /// The session so far. A prompt joins it after its hooks have run, a reply before.
    pub messages: Vec<Message>,
}

#[derive(Debug, Clone)]
pub struct Message {
    /// `user` (reminders too), `assistant`, or `developer` for hook context.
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
        }
    }

    /// What most hosts test a matcher against; they ignore it on the other events.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Start { source } => Some(source),
            Self::Tool { name, .. } => Some(name),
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
            session_title: None,
            session_began: jiff::Timestamp::now(),
            messages: Vec::new(),
        }
    }
}
