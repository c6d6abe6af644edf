//! ZCode: how it loads a plugin, and how it runs and reads hooks.

mod hooks;
mod load;
mod servers;
mod skill;

pub use load::ZCode;
