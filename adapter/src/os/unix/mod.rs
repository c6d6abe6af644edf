//! Files, pipes and processes on Linux and macOS.

mod files;
mod pipe;
mod process;

pub use files::{create_new, program_at};
pub use pipe::Pipe;
pub use process::{ProcessTree, on_termination};
