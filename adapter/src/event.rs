//! What happens in a conversation and what the plugin answers, in no host's terms.

pub struct Event {
    pub session: String,
    pub kind: Kind,
}

pub enum Kind {
    SessionStart,
    /// What the user typed.
    Prompt(String),
    /// The model is about to end its turn; `continued` if a plugin has already prolonged this turn.
    Stop {
        continued: bool,
    },
}

pub enum Reply {
    Nothing,
    /// Text for the model to read.
    Context(String),
    /// The start of a session. The rules hold for all of it; the notices are said once.
    Briefing {
        rules: &'static str,
        notices: Vec<String>,
    },
    /// One more model round, started by this text.
    Continue(String),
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
    /// How many characters, however wide, are sure to arrive uncut.
    pub max_chars: usize,
}
