//! Kimi: how it loads a plugin, and how it runs and reads hooks.

pub(crate) mod hooks;
mod life;
pub(crate) mod load;
mod output;
mod servers;
mod session;
mod skills;
mod slash;

pub use load::Kimi;
