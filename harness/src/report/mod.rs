//! The reports. Each format shows finished [`Run`](crate::model::Run)s, and none changes a verdict.

mod diff;
mod evidence;
mod format;
mod github;
mod groups;
mod html;
mod json;
mod junit;
mod layout;
mod live;
mod messages;
mod next_step;
mod overview;
mod terminal;
mod timeline;
mod try_prompt;

pub use diff::DiffFormat;
pub use format::Format;
pub use github::step_summary;
pub use layout::{Page, table};
pub use live::live_line;
pub use messages::render_messages;
pub use try_prompt::render_try;
