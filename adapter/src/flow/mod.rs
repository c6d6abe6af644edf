//! What the plugin does at each point of a conversation. Nothing here knows a host's formats.

mod bad_config;
mod call;
mod dispatch;
mod guard;
mod hit_list;
mod notice;
mod recall;
mod session;
mod stop;
mod store;

pub use dispatch::{Context, Handled, handle};
pub use notice::Notice;
