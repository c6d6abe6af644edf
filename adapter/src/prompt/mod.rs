//! Reading the user's prompt: what it asks of the plugin, whether it holds a credential, and its keywords.

mod credentials;
mod fact;
mod intent;
mod keywords;

pub use credentials::{holds_credential, without_credentials};
pub use fact::{title_of, without_parent};
pub use intent::{Intent, is_skipped};
pub use keywords::keywords;
