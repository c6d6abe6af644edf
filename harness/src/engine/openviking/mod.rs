//! A fake OpenViking server in `api_key` mode. It has the routes that plugins use, and refuses what the real server
//! refuses.

mod faults;
mod files;
mod mcp;
mod reply;
mod search;
mod server;
mod service;
mod sessions;
mod user_data;

pub use reply::Response;
pub use server::{OpenViking, PORT, URL_VARIABLE};
pub use service::{ADMIN_KEY, Service};
