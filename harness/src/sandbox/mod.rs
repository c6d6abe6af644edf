//! The scratch world of one scenario: its folders, the programs on its PATH, its isolation and its processes.

mod files;
mod folders;
pub mod isolation;
pub mod processes;
mod real_engines;
mod tools;

pub use files::FileWatch;
pub use folders::{Noted, Sandbox, remove_tree, write_file, write_script};
pub use real_engines::RealEngines;
pub use tools::Tools;
