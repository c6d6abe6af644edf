//! The rules that are judged from the plugin's files, without playing a scenario.

mod hook_command;
mod package;

pub use package::judge_package;
