//! What the tests share: a way to run `respire-conform` and read its report, and plugins to run it on.

mod command;
pub mod data;
pub mod emulation;
pub mod good_plugin;
mod report;
mod small_plugin;
pub mod variants;

pub use command::{PROGRAM, conform, rerun, stderr, stdout};
pub use report::{Report, report};
pub use small_plugin::{DEAF, Plugin, RECALLS};
