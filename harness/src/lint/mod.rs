//! The rules that are judged from the plugin's files, without playing a scenario.

mod hook_command;
mod package;
mod versions;

pub use hook_command::is_personal;
pub use package::judge_package;
