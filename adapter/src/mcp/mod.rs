//! The MCP server that a package declares. It is a bridge that finds, starts and stops the engine's own server.

mod bridge;
mod inject;

pub use bridge::serve;
