//! `--only` and `--skip`: globs over rule ids and scenario ids.

use globset::{Glob, GlobMatcher};

use super::config_search::CONFIG_SEARCH_SCENARIO;
use crate::model::{PACKAGE_SCENARIO, Rule};
use crate::scenario::ScenarioFile;
use crate::text::suggestion;

#[derive(Debug, Default, Clone)]
pub struct Selection {
    only: Vec<GlobMatcher>,
    skip: Vec<GlobMatcher>,
}

#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    #[error(transparent)]
    Glob(#[from] globset::Error),
    #[error(
        "`{pattern}` matches no rule and no scenario{hint} (see `respire-conform list rules` and `list scenarios`)"
    )]
    MatchesNothing { pattern: String, hint: String },
}

impl Selection {
    pub fn new(only: &[String], skip: &[String], scenarios: &[ScenarioFile]) -> Result<Self, SelectionError> {
        let ids = || {
            Rule::ALL
                .iter()
                .map(|rule| rule.id())
                .chain([PACKAGE_SCENARIO, CONFIG_SEARCH_SCENARIO])
                .chain(scenarios.iter().map(|file| file.id.as_str()))
        };
        let compile = |pattern: &String| {
            // An id is also a pattern for itself, even if it has a `[` or `{` in it.
            let glob = if ids().any(|id| id == pattern) { globset::escape(pattern) } else { pattern.clone() };
            let matcher = Glob::new(&glob)?.compile_matcher();
            let nothing =
                || SelectionError::MatchesNothing { pattern: pattern.clone(), hint: suggestion(pattern, ids()) };
            ids().any(|id| matcher.is_match(id)).then_some(matcher).ok_or_else(nothing)
        };
        Ok(Self {
            only: only.iter().map(compile).collect::<Result<_, _>>()?,
            skip: skip.iter().map(compile).collect::<Result<_, _>>()?,
        })
    }

    pub fn includes(&self, scenario: &str, rule: Rule) -> bool {
        (self.only.is_empty() || any_match(&self.only, scenario, rule)) && !self.skips(scenario, rule)
    }

    /// Whether any scenario that is to be played, or the search for config places itself, needs those places.
    pub fn needs_config_places(&self, scenarios: &[ScenarioFile]) -> bool {
        let is_chosen = |file: &ScenarioFile| {
            let mut rules = file.scenario.rules().into_iter().chain(Rule::INVARIANTS);
            rules.any(|rule| self.includes(&file.id, rule))
        };
        self.includes(CONFIG_SEARCH_SCENARIO, Rule::ConfigKeys)
            || scenarios.iter().any(|file| file.scenario.writes_config() && is_chosen(file))
    }

    pub fn skips(&self, scenario: &str, rule: Rule) -> bool {
        any_match(&self.skip, scenario, rule)
    }
}

fn any_match(patterns: &[GlobMatcher], scenario: &str, rule: Rule) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(scenario) || pattern.is_match(rule.id()))
}
