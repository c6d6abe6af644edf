//! A generated conversation. It stays valid when any step is removed or simplified.

use crate::model::{ConfigKey, FaultKind, State};

pub const SESSIONS: [&str; 3] = ["a", "b", "c"];
/// The name and title of each memory. The first two words of the title are the prompt that recalls it.
pub const TOPICS: [(&str, &str); 3] = [
    ("deploy", "deploy pipeline builds with vite"),
    ("backup", "backup rotation keeps fourteen snapshots"),
    ("chinese", "部署流程 灰度集群 先走"),
];
/// The prefixes with which a user asks to store a fact.
pub const PREFIXES: [&str; 3] = ["remember: ", "记：", "存："];
/// Prompts that plugins often handle badly.
pub const UNUSUAL_PROMPTS: [&str; 10] = [
    "?",
    "   ",
    "remember:",
    "- buy milk",
    "🚀🚀🚀",
    "line one\nline two",
    "{\"prompt\": [1, 2]}",
    "$(true) `true` \"quoted\" \\",
    "login password=Tr0ub4dorHorse9",
    "$skill: changelog-writer",
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Conversation {
    /// The plugin's settings. They are set once at the start, because hosts differ in when they read them.
    pub config: Vec<(ConfigKey, toml::Value)>,
    pub steps: Vec<GeneratedStep>,
}

/// One step of a conversation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GeneratedStep {
    pub session: usize,
    /// Whether the session is closed and resumed before this step.
    pub resumes: bool,
    pub action: UserAction,
    pub fault: EngineFault,
}

/// What happens in a step. A number is an index into [`TOPICS`], [`PREFIXES`] or [`UNUSUAL_PROMPTS`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UserAction {
    Recall(usize),
    /// A prompt without hits.
    Chat,
    Store(usize),
    /// A repeated request to store the most recent fact.
    StoreAgain,
    /// A prompt that starts with `/nomem`.
    Nomem,
    UnusualPrompt(usize),
    /// A prompt whose turn does not end yet.
    LonePrompt,
    /// A Stop event without a prompt.
    LoneStop,
    /// A Stop event with `stop_hook_active` set.
    ActiveStop,
}

/// What is wrong with the engine during one step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EngineFault {
    None,
    State(State),
    Fault(FaultKind),
}
