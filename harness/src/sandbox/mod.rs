//! The scratch folders of one scenario, the programs on its PATH, and the watch on the files that a plugin writes.

mod files;
mod folders;
mod scratch;
mod tools;

pub use files::FileWatch;
pub use folders::{Noted, Sandbox};
pub use scratch::Scratch;
pub use tools::{SHELLS, Tools, is_interpreter};
