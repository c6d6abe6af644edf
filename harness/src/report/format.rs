//! The report formats.

use super::{github, html, json, junit, overview, terminal};
use crate::model::Run;
use crate::text::Language;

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
    /// Renders the report on several plugins, even if only one of them could be judged.
    pub fn render_several(self, runs: &[Run], unjudged: &[(String, String)]) -> String {
        match self {
            Self::Text => format!("{}\n{}", self.render(runs), overview::render(runs, unjudged)),
            Self::Json if runs.len() == 1 => format!("[{}]\n", self.render(runs).trim_end()),
            _ => self.render(runs),
        }
    }

    /// Renders the report. The text format has colour codes, which `anstream` keeps or removes.
    pub fn render(self, runs: &[Run]) -> String {
        match self {
            Self::Text => runs.iter().map(terminal::render).collect::<Vec<_>>().join("\n"),
            Self::Json => json::render(runs),
            // JUnit is read by programs. It shares its text with the terminal report, which follows the language.
            Self::Junit => Language::English.during(|| junit::render(runs)),
            Self::Github => runs.iter().map(github::annotations).collect(),
            Self::Html => html::render(runs),
        }
    }
}
