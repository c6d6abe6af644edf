//! The events that a host calls a plugin for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    #[serde(rename = "SessionEnd")]
    End,
    #[serde(rename = "PostToolUse")]
    AfterTool,
    PreCompact,
    PostCompact,
    SubagentStart,
    SubagentStop,
}

impl Event {
    /// The events of a turn. The others belong to the rest of a session's life.
    pub const ALL: [Self; 4] = [Self::Start, Self::Prompt, Self::Tool, Self::Stop];

    /// The events outside a turn that some scenario fires, on a host that is known to have them.
    pub const OUTSIDE_TURNS: [Self; 6] =
        [Self::End, Self::AfterTool, Self::PreCompact, Self::PostCompact, Self::SubagentStart, Self::SubagentStop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "SessionStart",
            Self::Prompt => "UserPromptSubmit",
            Self::Tool => "PreToolUse",
            Self::Stop => "Stop",
            Self::End => "SessionEnd",
            Self::AfterTool => "PostToolUse",
            Self::PreCompact => "PreCompact",
            Self::PostCompact => "PostCompact",
            Self::SubagentStart => "SubagentStart",
            Self::SubagentStop => "SubagentStop",
        }
    }

    /// Returns the event of a turn that has this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|event| event.name() == name)
    }

    /// Whether a host can pass plain text that a hook prints for this event to the model.
    pub fn opens_turn(self) -> bool {
        matches!(self, Self::Start | Self::Prompt)
    }
}
