//! The events of a conversation and the plugin's replies, in a form that is the same for every host.

use serde::Deserialize;

pub struct Event {
    pub session: String,
    pub kind: Kind,
}

pub enum Kind {
    /// A session starts. `is_heard` is false if the host will discard the reply.
    SessionStart { is_heard: bool },
    /// The model is about to run this shell command.
    Command(String),
    /// What the user typed.
    Prompt(String),
    /// The model calls one of the plugin's own tools.
    Call(Call),
    /// The model is about to end its turn. `continued` is true if a plugin has already continued this turn.
    Stop { continued: bool },
}

/// A call of a tool that the package gives to a model without a shell.
#[derive(Deserialize)]
#[serde(tag = "tool", rename_all = "kebab-case")]
pub enum Call {
    Recall { query: String },
    Show { id: String },
    Remember { content: String, title: String, parent: String },
}

pub enum Reply {
    Nothing,
    /// Text for the model to read.
    Context(String),
    /// The text for the start of a session. The rules apply to the whole session, and the notices are given once.
    Briefing {
        rules: String,
        notices: Vec<String>,
    },
    /// A request for one more model round, which starts with this text.
    Continue(String),
    /// A refusal of the model's tool call, with the reason.
    Deny(String),
}

impl Reply {
    pub fn context(paragraphs: Vec<String>) -> Self {
        if paragraphs.is_empty() { Self::Nothing } else { Self::Context(paragraphs.join("\n\n")) }
    }
}

/// What a host does with the plugin's context.
#[derive(Clone, Copy)]
pub struct Delivery {
    /// Whether context given at session start reaches the model.
    pub at_session_start: bool,
    /// Whether that is also so when the session starts again after a compaction.
    pub after_compaction: bool,
    /// The number of characters that reach the model uncut, however many bytes each one takes.
    pub max_chars: usize,
    /// Whether the model can run `rsrs`. Otherwise it has the package's tools.
    pub has_shell: bool,
}
