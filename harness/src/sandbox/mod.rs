//! The scratch world of one scenario: its folders, the programs on its PATH, its isolation and its processes.

mod boundary;
mod files;
mod folders;
pub mod isolation;
mod probe;
pub mod processes;
mod real_engines;
mod scratch;
mod tools;

pub use boundary::{Boundary, Confinement};
pub use files::FileWatch;
pub use folders::{Noted, Sandbox, remove_tree, write_file, write_script};
pub use probe::Probe;
pub use real_engines::RealEngines;
pub use scratch::Scratch;
pub use tools::{SHELLS, Tools, is_interpreter};
