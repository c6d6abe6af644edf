//! A fake OpenViking server in `api_key` mode, with the routes that its plugins use and the real one's refusals.

mod faults;
mod files;
mod mcp;
mod reply;
mod search;
mod server;
mod service;
mod sessions;
mod space;

pub use reply::Response;
pub use server::{OpenViking, PORT, URL_VARIABLE};
pub use service::{ADMIN_KEY, Service};
