//! What the engine holds, and what the scripted model did to it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::EngineCall;

/// One memory in the engine.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HeldMemory {
    pub id: String,
    pub title: String,
    pub content: String,
    pub important: bool,
}

/// How the engine's memories changed during one step.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LibraryChange {
    /// The memories that are new or changed, as they are now.
    pub added: Vec<HeldMemory>,
    /// The memories that are gone or changed, as they were before.
    pub removed: Vec<HeldMemory>,
}

/// A command that the scripted model took from the plugin's text, or that it knows by itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ModelCommand {
    /// The command or the tool's name, as the plugin wrote it. It is `None` for one of the engine's standard commands.
    pub taught: Option<String>,
    /// Where the plugin teaches it, in words.
    pub place: String,
    /// Why the engine would refuse the command, however its placeholders are filled.
    pub mistake: Option<String>,
    /// The command line that the model sent to the tool hooks, if it sent one.
    pub line: Option<String>,
    /// The reason of the tool hook that denied it.
    pub denial: Option<String>,
    /// Whether the model wrote the fact with this command.
    pub writes_fact: bool,
    /// The call and its outcome, if the command is one of the plugin's own tools.
    pub call: Option<OwnToolCall>,
}

/// A tool that the plugin defines, as the host describes it to the model.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct OfferedTool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// The JSON Schema of its arguments.
    #[serde(default)]
    pub parameters: Value,
}

/// What the model gets back from one of the plugin's own tools.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ToolResult {
    pub text: String,
    /// Whether the tool threw an error or ran out of time.
    #[serde(default)]
    pub failed: bool,
}

/// One call of a tool that the plugin defines.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct OwnToolCall {
    pub name: String,
    pub arguments: Value,
    /// Whether the scripted model had to guess what one of these arguments is for.
    pub guessed: bool,
    /// Whether the model tried to store with this tool, although nothing shows that the tool is meant for that.
    pub may_be_unrelated: bool,
    pub result: ToolResult,
    /// The requests that the engine got during the call.
    pub engine_calls: Vec<EngineCall>,
}

impl LibraryChange {
    pub fn between(before: &[HeldMemory], after: &[HeldMemory]) -> Self {
        let only_in = |these: &[HeldMemory], others: &[HeldMemory]| {
            these.iter().filter(|memory| !others.contains(memory)).cloned().collect()
        };
        Self { added: only_in(after, before), removed: only_in(before, after) }
    }
}
