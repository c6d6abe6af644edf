//! The report formats.

use super::terminal;
use crate::run::Run;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// Text comes with colour codes, for `anstream` to keep or strip.
    pub fn render(self, runs: &[Run]) -> String {
        match (self, runs) {
            (Self::Text, _) => runs.iter().map(terminal::render).collect::<Vec<_>>().join("\n"),
            (Self::Json, [run]) => format!("{:#}\n", serde_json::json!(run)),
            (Self::Json, _) => format!("{:#}\n", serde_json::json!(runs)),
        }
    }
}
