//! Qoder: how it loads a plugin, and how it runs and reads hooks.

mod hooks;
mod life;
pub(crate) mod load;
mod manifest;
mod servers;

pub use load::Qoder;
