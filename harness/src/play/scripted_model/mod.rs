//! The scripted model. It takes the commands and tools that a plugin has given it, and uses them as a real model would.

mod follow;
mod memory_tools;
mod mentions;
mod own_tools;
mod taught_command;
mod tool_arguments;
mod tool_purpose;

pub(super) use follow::{ScriptedModel, lessons_in};
pub(super) use mentions::tools_in;
pub(super) use own_tools::{ToolCaller, missing_tools};
