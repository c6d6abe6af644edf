//! MiniMax: how it loads a plugin, and how it runs and reads hooks.

mod decision;
mod handlers;
pub(crate) mod hooks;
mod layout;
mod life;
pub(crate) mod load;
mod matching;
mod other_layouts;
mod output;
mod own_layout;
mod reading;
mod servers;
mod shortening;
mod tree;

pub use load::MiniMax;
