//! Codex: how it loads a plugin, and how it runs and reads hooks.

mod hooks;
mod live;
mod load;
mod manifest;
mod output;

pub use load::Codex;
