//! The one thing that a step does, with all the data that a player needs for it.

use super::{Chat, Fire, ServerUse, Step, ToolUse};

/// One transparent pixel.
const IMAGE: &str = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const STORE_WORDS: [&str; 4] = ["remember", "记", "存", "记住"];

/// Returns the text after the prompt's store prefix, if it starts with one.
pub fn fact_in(prompt: &str) -> Option<&str> {
    let (word, fact) = prompt.split_once([':', '：'])?;
    STORE_WORDS.contains(&word.trim().to_lowercase().as_str()).then(|| fact.trim_start())
}

/// What a step does.
#[derive(Debug, Clone)]
pub enum Action {
    /// The session opens, and the user says nothing yet.
    Open,
    /// A whole turn, from the user's prompt to the model's answer.
    Turn(TurnAction),
    /// One event alone. `stdin` replaces its payload.
    Lone { event: Fire, prompt: Prompt, stdin: Option<String> },
    /// One shell command of the model's, outside a turn.
    LoneTool(String),
    /// The model calls each tool of a tool server, with `text` as every query or content.
    CallTools { text: String },
    /// The plugin's MCP server is started and used. This needs no session.
    UseServer(ServerUse),
}

/// What happens in a whole turn.
#[derive(Debug, Clone, Default)]
pub struct TurnAction {
    pub prompt: Prompt,
    /// The tool that the model calls before it answers.
    pub tool: Option<ToolStep>,
    /// Where the prompt is said, on a chat bot.
    pub chat: Option<Chat>,
    /// The host keeps no rollout file of this turn.
    pub no_rollout: bool,
    /// The user has opened no project folder.
    pub no_project: bool,
}

/// A tool call by the model.
#[derive(Debug, Clone)]
pub enum ToolStep {
    /// A command for the host's shell tool, whatever the host calls that tool.
    Shell(String),
    Named(ToolUse),
}

/// What the user says.
#[derive(Debug, Clone, Default)]
pub struct Prompt {
    pub parts: Vec<String>,
    /// An attached image, as a data URL.
    pub image: Option<String>,
}

impl Action {
    /// A whole turn, in which the model runs the shell command `tool` if there is one.
    pub fn turn(prompt: Prompt, tool: Option<String>) -> Self {
        Self::Turn(TurnAction { prompt, tool: tool.map(ToolStep::Shell), ..TurnAction::default() })
    }

    /// The action of a valid step. `parent` is the id that goes after a store prefix, if the plugin needs one.
    pub fn of(step: &Step, parent: Option<&str>) -> Self {
        if let Some(usage) = &step.mcp {
            return Self::UseServer(usage.clone());
        }
        if let Some(text) = &step.tools {
            return Self::CallTools { text: text.clone() };
        }
        if let (Some(Fire::Tool), Some(command)) = (step.fire, &step.tool) {
            return Self::LoneTool(command.clone());
        }
        let mut prompt = Prompt { parts: step.prompt_parts(), image: step.image.then(|| IMAGE.to_owned()) };
        if let (Some(id), Some(text)) = (parent.filter(|_| !step.no_parent), prompt.parts.first_mut())
            && let Some(fact) = fact_in(text)
        {
            *text = format!("{}[parent={id}] {fact}", &text[..text.len() - fact.len()]);
        }
        if let Some(event) = step.fire {
            return Self::Lone { event, prompt, stdin: step.stdin.clone() };
        }
        if step.say.is_none() {
            return Self::Open;
        }
        let tool = step.tool.clone().map(ToolStep::Shell).or(step.call.clone().map(ToolStep::Named));
        Self::Turn(TurnAction {
            prompt,
            tool,
            chat: step.chat.clone(),
            no_rollout: step.no_rollout,
            no_project: step.no_project,
        })
    }
}

impl TurnAction {
    /// The shell command that the model runs in this turn, if it runs one.
    pub fn shell_command(&self) -> Option<&str> {
        match &self.tool {
            Some(ToolStep::Shell(command)) => Some(command),
            _ => None,
        }
    }
}
