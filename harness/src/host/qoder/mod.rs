//! Qoder: how it loads a plugin, and how it runs and reads hooks.

mod hooks;
pub(crate) mod load;
mod manifest;
mod servers;

pub use load::Qoder;
