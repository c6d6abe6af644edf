//! The sandbox of one scenario: its folders, the programs on its PATH, and the record of the files that a plugin
//! writes.

mod files;
mod folders;
mod scratch;
mod tools;

pub use files::FileWatch;
pub use folders::{Noted, Sandbox};
pub use scratch::Scratch;
pub use tools::{SHELLS, Tools, is_interpreter};
