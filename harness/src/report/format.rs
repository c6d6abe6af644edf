//! The report formats.

use super::{github, html, json, junit, terminal};
use crate::model::Run;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Junit,
    /// Annotations, and a step summary where GITHUB_STEP_SUMMARY is set
    Github,
    /// One self-contained page
    Html,
}

impl Format {
    /// Renders the report. The text format has colour codes, which `anstream` keeps or removes.
    pub fn render(self, runs: &[Run]) -> String {
        match self {
            Self::Text => runs.iter().map(terminal::render).collect::<Vec<_>>().join("\n"),
            Self::Json => json::render(runs),
            Self::Junit => junit::render(runs),
            Self::Github => runs.iter().map(github::annotations).collect(),
            Self::Html => html::render(runs),
        }
    }
}
