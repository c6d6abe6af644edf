//! MiniMax: how it loads a plugin, and how it runs and reads hooks.

pub(crate) mod hooks;
pub(crate) mod load;
mod output;
mod own_layout;
mod tree;

pub use load::MiniMax;
