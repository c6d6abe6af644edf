//! The cause of a violation, as far as the transcript shows one, and the advice on how to fix it.
//!
//! A cause can have a key. Failures with the same key have the same cause, and a report shows that cause once.

mod ending;
mod engine;
mod error_output;
mod printed;
mod search;

pub use engine::hook_that_left_the_engine;
pub use search::explain;

/// The key for failures that follow from a hook that was not declared, or that the host did not accept.
pub const UNHOOKED: &str = "unhooked";
/// The key for failures that follow from a changed plugin folder, on a host that then stops running the hooks.
pub const DISTRUSTED: &str = "distrusted";
/// The key for failures that follow from a prompt hook that did nothing.
pub const SILENT: &str = "silent";
