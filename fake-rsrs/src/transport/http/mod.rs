//! The engine's local HTTP Runtime.

mod receipts;
mod rpc;
mod server;
mod v1;
mod v1_answers;
mod v1_requests;

pub use server::{RUNTIME_PORT, Runtime};
