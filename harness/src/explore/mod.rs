//! `explore`: generates conversations, plays them with the ordinary judges, and shrinks a failure to a scenario file.

mod conversation;
mod generate;
mod script;
mod search;
mod shrink;

pub use search::{Exploration, Find, Search, SearchProgress};
