//! Reports. Each renders finished [`Run`](crate::run::Run)s and decides nothing.

mod attempt;
mod evidence;
mod format;
mod github;
mod groups;
mod html;
mod json;
mod junit;
mod layout;
mod terminal;
mod timeline;

pub use attempt::render_attempt;
pub use format::Format;
pub use github::step_summary;
pub use layout::{Page, table};
