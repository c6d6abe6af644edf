//! The engine's command line. It is parsed by clap with default settings, as the real one is.

mod args;
mod host;
mod maintenance;
mod memory;
mod parse;
mod parts;
mod refusals;

pub use args::Args;
pub use parse::{Parsed, parse, parse_literally, refusal_of, unknown_word_in};
pub use parts::{GATED_KINDS, KINDS, METADATA_FLAGS};
pub use refusals::refusal;
