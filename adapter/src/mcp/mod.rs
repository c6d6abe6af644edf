//! The MCP server that a package declares: the engine's own, behind a bridge that finds it and ends it.

mod bridge;
mod inject;

pub use bridge::serve;
