//! The `explore` command. It generates conversations, judges them as ordinary scenarios, and shrinks a failing one to a
//! small scenario file.

mod conversation;
mod generate;
mod search;
mod shrink;
mod summary;
mod to_scenario;

pub use search::{Counterexample, Exploration, Search, SearchProgress};
