//! The operating system: starting, confining and ending processes, and small operations on files.

mod boundary;
pub mod child;
mod clock;
mod files;
pub mod isolation;
#[cfg(any(test, not(target_os = "linux")))]
#[cfg_attr(target_os = "linux", allow(dead_code))]
mod process_table;
pub mod processes;
mod question;
mod sync;

pub use boundary::{Boundary, Confinement};
pub use clock::now_ms;
pub use files::{create_parent, holds_dependencies, remove_tree, write_file, write_script};
pub use question::Question;
pub use sync::{lock, map_in_threads, value_or_panic};
