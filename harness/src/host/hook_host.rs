//! What a host that runs command hooks tells the emulation.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Doubts, Hook, Launch, Site};
use crate::transcript::{Output, Source};

pub trait HookHost: Sync {
    fn habits(&self, doubts: &Doubts) -> Habits;

    /// Dresses a UUID as this host's session id.
    fn session_id(&self, uuid: &str) -> String {
        uuid.to_owned()
    }

    /// Whether the host tells hooks of this at all.
    fn fires(&self, _firing: &Firing, _turn: &Turn) -> bool {
        true
    }

    /// Whether the hook's matcher lets it run.
    fn selects(&self, hook: &Hook, firing: &Firing) -> bool;

    /// The name of the model's shell tool.
    fn shell_tool(&self) -> &'static str {
        "Bash"
    }

    fn launch(&self, hook: &Hook, turn: &Turn, doubts: &Doubts) -> Launch;

    fn payload(&self, firing: &Firing, turn: &Turn) -> Value;

    /// The history files that the host has written by the time of this firing, with their content.
    fn history(&self, _firing: &Firing, _turn: &Turn) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    /// The rollout file, and the line that it gets when the model has answered.
    fn rollout(&self, _turn: &Turn) -> Option<(PathBuf, String)> {
        None
    }

    /// The interpretation table.
    fn read(&self, hook: &Hook, output: &Output, turn: &Turn, doubts: &Doubts) -> Outcome;

    /// Settles the outcomes of several hooks of one event against each other.
    fn combine(&self, _runs: &mut [(&Output, Outcome)]) {}

    /// Context or a reminder as the model receives it.
    fn frame(&self, source: Source, text: &str, hook: &Hook, turn: &Turn) -> String;

    /// The result of a tool call that a hook denied.
    fn frame_denial(&self, reason: &str) -> String {
        reason.to_owned()
    }

    /// The prompt that the host fires for a reminder, if it does.
    fn refired_prompt(&self, _reason: &str, _hook: &Hook, _turn: &Turn) -> Option<String> {
        None
    }

    /// What a hook must print for the host to act on it, for the "likely cause" of a failure.
    fn advice(&self, event: Event) -> &'static str;
}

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

/// How a host runs hook processes and turns.
#[derive(Debug, Clone, Copy)]
pub struct Habits {
    /// Node and Bun give a child sockets, on which `/dev/stdin` cannot be opened.
    pub socket_stdio: bool,
    pub newline_after_payload: bool,
    /// A hook is skipped for a larger payload.
    pub payload_limit: usize,
    pub finish: Finish,
    pub on_timeout: OnTimeout,
    pub kills_group_after_exit: bool,
    pub one_hook_at_a_time: bool,
    pub start: StartTime,
    /// How often one turn can be continued; `None` for no limit.
    pub continuations: Option<u32>,
    /// Stop fires once more after the last continuation.
    pub stop_after_last: bool,
    /// Context from a hook that was not awaited reaches a later request.
    pub delivers_late: bool,
    /// That is known to hold for plain text too.
    pub delivers_plain_late: bool,
    /// Of the hooks that an event selects, those with the same command run once.
    pub merges_equal_commands: bool,
    /// When several hooks object, the model gets every reason and not only the first.
    pub gives_every_reason: bool,
    /// The reason for blocking a prompt goes to the model with the next one.
    pub tells_of_blocked_prompt: bool,
    /// Stop fires although a tool hook ended the turn.
    pub stop_after_ended_turn: bool,
    /// Stop fires after a failed model request too, which is how an endless turn is ended.
    pub stop_after_failed_request: bool,
    /// History files are deleted when the event's hooks have ended.
    pub fleeting_history: bool,
}

/// When a hook counts as finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    ExitAndClosedPipes,
    Exit,
    /// At exit; if its pipes stay open, its group is ended soon after.
    ExitThenEndHolders,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnTimeout {
    /// SIGTERM to the group, and SIGKILL 100 ms later.
    TermThenKillGroup,
    KillGroup,
    TermShellOnly,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartTime {
    WhenOpened,
    BeforeFirstPrompt,
    /// It races with the first prompt hook and usually loses.
    AfterFirstPrompt,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Effect {
    #[default]
    Nothing,
    Context(String),
    /// Blocks the prompt, denies the tool or continues the turn, by the event.
    Block(String),
    EndTurn,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outcome {
    pub effect: Effect,
    /// Set when the host rejected or cut the output.
    pub misread: Option<String>,
    /// Set when the host wraps this kind of output in a way of its own.
    pub framed: Option<String>,
}

impl Event {
    pub const ALL: [Self; 4] = [Self::Start, Self::Prompt, Self::Tool, Self::Stop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "SessionStart",
            Self::Prompt => "UserPromptSubmit",
            Self::Tool => "PreToolUse",
            Self::Stop => "Stop",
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

impl Default for Habits {
    fn default() -> Self {
        Self {
            socket_stdio: true,
            newline_after_payload: false,
            payload_limit: usize::MAX,
            finish: Finish::ExitAndClosedPipes,
            on_timeout: OnTimeout::KillGroup,
            kills_group_after_exit: false,
            one_hook_at_a_time: false,
            start: StartTime::WhenOpened,
            continuations: None,
            stop_after_last: true,
            delivers_late: false,
            delivers_plain_late: false,
            merges_equal_commands: false,
            gives_every_reason: false,
            tells_of_blocked_prompt: false,
            stop_after_ended_turn: false,
            stop_after_failed_request: false,
            fleeting_history: false,
        }
    }
}

impl Outcome {
    pub const NOTHING: Self = Self { effect: Effect::Nothing, misread: None, framed: None };

    pub fn context(text: impl Into<String>) -> Self {
        let text = text.into();
        if text.is_empty() { Self::NOTHING } else { Effect::Context(text).into() }
    }

    pub fn block(reason: impl Into<String>) -> Self {
        Effect::Block(reason.into()).into()
    }

    pub fn void(why: impl std::fmt::Display) -> Self {
        Self { misread: Some(format!("the host voids the whole output: {why}")), ..Self::NOTHING }
    }

    /// Cuts the text to `limit` UTF-16 units, which is how JavaScript hosts count characters.
    pub fn cut_at(mut self, limit: usize) -> Self {
        if let Effect::Context(text) | Effect::Block(text) = &mut self.effect {
            let units: Vec<u16> = text.encode_utf16().collect();
            if units.len() > limit {
                *text = String::from_utf16_lossy(&units[..limit]);
                self.misread = Some(format!("the host cuts the context after {limit} characters"));
            }
        }
        self
    }
}

impl From<Effect> for Outcome {
    fn from(effect: Effect) -> Self {
        Self { effect, ..Self::NOTHING }
    }
}
