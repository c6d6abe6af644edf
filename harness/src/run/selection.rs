//! `--only` and `--skip`: globs over rule ids and scenario ids.

use std::collections::BTreeSet;

use globset::{Glob, GlobMatcher};

use super::config_search::CONFIG_SEARCH_SCENARIO;
use crate::model::{Finding, PACKAGE_SCENARIO, PLATFORM_SCENARIO, Rule};
use crate::scenario::ScenarioFile;
use crate::text::suggestion;

#[derive(Debug, Default, Clone)]
pub struct Selection {
    only: Vec<GlobMatcher>,
    skip: Vec<GlobMatcher>,
    /// If this is set, no other scenario is selected.
    within: Option<BTreeSet<String>>,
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
        let mut ids: Vec<&str> = Rule::ALL.iter().map(|rule| rule.id()).collect();
        ids.extend([PACKAGE_SCENARIO, PLATFORM_SCENARIO, CONFIG_SEARCH_SCENARIO]);
        ids.extend(scenarios.iter().map(|file| file.id.as_str()));
        Ok(Self { only: compile(only, &ids)?, skip: compile(skip, &ids)?, within: None })
    }

    /// Returns the part of this selection that lies in `scenarios`.
    pub fn within(&self, scenarios: BTreeSet<String>) -> Self {
        Self { within: Some(scenarios), ..self.clone() }
    }

    pub fn is_everything(&self) -> bool {
        self.only.is_empty() && self.skip.is_empty() && self.within.is_none()
    }

    /// Whether `rule` is to be judged in `scenario`.
    pub fn includes(&self, scenario: &str, rule: Rule) -> bool {
        self.within.as_ref().is_none_or(|scenarios| scenarios.contains(scenario))
            && (self.only.is_empty() || any_match(&self.only, scenario, rule))
            && !any_match(&self.skip, scenario, rule)
    }

    /// Whether `finding` belongs in the report.
    ///
    /// `--only` never hides that the host refuses the plugin, because nothing else can be tested then.
    pub fn reports(&self, finding: &Finding) -> bool {
        if finding.rule == Rule::PackageLoads && finding.is_broken() {
            return !any_match(&self.skip, &finding.scenario, finding.rule);
        }
        self.includes(&finding.scenario, finding.rule)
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
}

/// Compiles `patterns`. Each must match at least one of `ids`.
fn compile(patterns: &[String], ids: &[&str]) -> Result<Vec<GlobMatcher>, SelectionError> {
    let mut matchers = Vec::new();
    for pattern in patterns {
        // An id is also a pattern for itself, even if it has a `[` or `{` in it.
        let glob = if ids.contains(&pattern.as_str()) { globset::escape(pattern) } else { pattern.clone() };
        let matcher = Glob::new(&glob)?.compile_matcher();
        if !ids.iter().any(|id| matcher.is_match(id)) {
            let hint = suggestion(pattern, ids.iter().copied());
            return Err(SelectionError::MatchesNothing { pattern: pattern.clone(), hint });
        }
        matchers.push(matcher);
    }
    Ok(matchers)
}

fn any_match(patterns: &[GlobMatcher], scenario: &str, rule: Rule) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(scenario) || pattern.is_match(rule.id()))
}
