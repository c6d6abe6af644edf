//! The events that hooks are run for, and the turn that one belongs to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Site;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Event {
    #[serde(rename = "SessionStart")]
    Start,
    #[default]
    #[serde(rename = "UserPromptSubmit")]
    Prompt,
    #[serde(rename = "PreToolUse")]
    Tool,
    Stop,
    /// The host exits. Only the hosts that import their plugins play this.
    #[serde(rename = "SessionEnd")]
    End,
}

/// One occurrence of an event.
#[derive(Debug, Clone)]
pub enum Firing {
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
    pub site: Site,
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

impl Event {
    /// The events that command hooks are run for.
    pub const ALL: [Self; 4] = [Self::Start, Self::Prompt, Self::Tool, Self::Stop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "SessionStart",
            Self::Prompt => "UserPromptSubmit",
            Self::Tool => "PreToolUse",
            Self::Stop => "Stop",
            Self::End => "SessionEnd",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|event| event.name() == name)
    }

    /// Whether plain text printed for it can be context.
    pub fn opens_turn(self) -> bool {
        matches!(self, Self::Start | Self::Prompt)
    }
}

impl Firing {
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
    pub fn new(site: Site, session_id: String, id: String) -> Self {
        Self { site, session_id, id, session_title: None, session_began: jiff::Timestamp::now(), messages: Vec::new() }
    }
}
