//! The scripted model. It takes the commands that a plugin has taught it, and uses them as a real model would.

mod follow;
mod memory_tools;
mod mentions;
mod taught_command;

pub(super) use follow::{ScriptedModel, lessons_in};
pub(super) use mentions::tools_in;
