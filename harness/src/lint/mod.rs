//! The rules that are judged from the plugin's files, without playing a scenario.

mod hook_command;
mod package;
mod versions;
mod windows;

pub use hook_command::is_personal;
pub use package::judge_package;
pub use windows::{judge_windows, stand_in};
