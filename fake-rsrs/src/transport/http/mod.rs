//! The engine's local HTTP Runtime.

mod receipts;
mod rpc;
mod server;

pub use server::{RUNTIME_PORT, Runtime};
