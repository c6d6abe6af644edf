//! `respire-conform.toml`, the optional file in a plugin's folder.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::model::{MAX_CONFIG_PLACES, Overrides, Rule};
use crate::text::{FileError, TomlFile, suggestion};

/// How respire-conform judges this plugin.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The format version; 1 if left out.
    pub version: Option<u32>,
    pub promises: Overrides,
    /// Failures that do not fail the run. One that no longer fails does.
    #[schemars(with = "Vec<KnownFailure>")]
    pub baseline: Vec<Spanned<KnownFailure>>,
    /// Results that may stay undetermined.
    #[schemars(with = "Vec<Accepted>")]
    pub accept_undetermined: Vec<Spanned<Accepted>>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KnownFailure {
    /// The host that it fails on; any if left out.
    pub host: Option<String>,
    pub rule: Rule,
    pub scenario: String,
    /// Printed on every run.
    pub reason: Option<String>,
}

/// Names a rule, a scenario, or both.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Accepted {
    /// The host that it is accepted on; any if left out.
    pub host: Option<String>,
    pub rule: Option<Rule>,
    pub scenario: Option<String>,
    /// Printed on every run.
    pub reason: String,
}

impl Settings {
    /// `host_ids` are the hosts that an entry may name.
    pub fn parse(file: &TomlFile, host_ids: &[&str]) -> Result<Self, FileError> {
        let settings: Self = file.parse()?;
        let failures = settings.baseline.iter().map(|entry| (entry.span(), &entry.get_ref().host));
        for (span, id) in
            failures.chain(settings.accept_undetermined.iter().map(|entry| (entry.span(), &entry.get_ref().host)))
        {
            if let Some(id) = id.as_ref().filter(|id| !host_ids.contains(&id.as_str())) {
                return Err(
                    file.error(span, format!("unknown host `{id}`{}", suggestion(id, host_ids.iter().copied())))
                );
            }
        }
        if settings.promises.config_places().is_some_and(|places| places.len() > MAX_CONFIG_PLACES) {
            let start = file.text.find("config_places").unwrap_or_default();
            return Err(
                file.error(start..start + 1, format!("`config_places` takes at most {MAX_CONFIG_PLACES} places"))
            );
        }
        let vague =
            |entry: &Accepted| (entry.rule.is_none() && entry.scenario.is_none()) || entry.reason.trim().is_empty();
        match settings.accept_undetermined.iter().find(|entry| vague(entry.get_ref())) {
            Some(entry) => Err(file.error(entry.span(), "this entry needs a `rule` or a `scenario`, and a `reason`")),
            None => Ok(settings),
        }
    }
}

impl KnownFailure {
    pub fn is_for(&self, host: &str) -> bool {
        self.host.as_ref().is_none_or(|id| id == host)
    }
}

impl Accepted {
    pub fn covers(&self, host: &str, rule: Rule, scenario: &str) -> bool {
        self.host.as_ref().is_none_or(|id| id == host)
            && self.rule.is_none_or(|own| own == rule)
            && self.scenario.as_ref().is_none_or(|own| own == scenario)
    }
}
