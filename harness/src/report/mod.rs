//! Reports. Each renders finished [`Run`](crate::run::Run)s and decides nothing.

mod format;
mod groups;
mod layout;
mod terminal;

pub use format::Format;
pub use layout::{Page, table};
