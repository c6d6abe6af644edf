//! A generated conversation. Any move can be left out or made plainer, and what remains is still a conversation.

use crate::model::{ConfigKey, FaultKind, State};

pub const SESSIONS: [&str; 3] = ["a", "b", "c"];
/// A memory's name and title. The first two words of the title are the prompt that recalls it.
pub const TOPICS: [(&str, &str); 3] = [
    ("deploy", "deploy pipeline builds with vite"),
    ("backup", "backup rotation keeps fourteen snapshots"),
    ("chinese", "部署流程 灰度集群 先走"),
];
pub const PREFIXES: [&str; 3] = ["remember: ", "记：", "存："];
pub const AWKWARD: [&str; 10] = [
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
    /// Hosts differ in when they read it, so it is set once, at the start.
    pub config: Vec<(ConfigKey, toml::Value)>,
    pub moves: Vec<Move>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Move {
    pub session: usize,
    /// The session is closed and resumed first.
    pub resumes: bool,
    pub act: Act,
    pub trouble: EngineFault,
}

/// Numbers are positions in the tables above.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Act {
    Recall(usize),
    /// A prompt without hits.
    Chat,
    Store(usize),
    /// The fact that was asked for last, again.
    StoreAgain,
    Nomem,
    Awkward(usize),
    /// A prompt whose turn does not end yet.
    LonePrompt,
    LoneStop,
    ActiveStop,
}

/// What is wrong with the engine during one move.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EngineFault {
    None,
    State(State),
    Fault(FaultKind),
}
