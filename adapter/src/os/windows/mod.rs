//! Files, pipes and processes on Windows.

mod files;
mod pipe;
mod process;
#[allow(unsafe_code)]
mod system;

pub use files::{create_new, program_at};
pub use pipe::Pipe;
pub use process::{ProcessTree, on_termination};
