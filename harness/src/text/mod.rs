//! Text handling that knows nothing of plugins: wording for messages, TOML files and JavaScript's JSON.

pub mod js_json;
mod message;
mod pattern;
mod toml_file;

pub use message::{
    between, changed_lines, clip, count, inert, name_of, nearest, quote, seconds, shell_line, suggestion,
};
pub use pattern::pattern;
pub use toml_file::{FORMAT_VERSION, FileError, TomlFile};
