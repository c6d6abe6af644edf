//! Text handling that knows nothing of plugins: wording for messages, translations, TOML files and JavaScript's JSON.

pub mod js_json;
mod language;
mod line_break;
mod message;
mod pattern;
mod toml_file;
mod translation;

pub use language::Language;
pub use line_break::CHINESE_WORDS;
pub use message::{
    between, changed_lines, clip, count, inert, name_of, nearest, quote, seconds, shell_line, suggestion,
};
pub use pattern::pattern;
pub use toml_file::{FORMAT_VERSION, FileError, TomlFile, with_nearest};
pub use translation::{counted, translate, translate_template, translation_in};
