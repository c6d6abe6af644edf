//! What the plugin's files say about its work on Windows.

mod calls;
mod command;
mod command_line;
mod engine_start;
mod file_names;
mod rules;
mod source;
mod stand_in;

pub use rules::judge_windows;
pub use stand_in::stand_in;
