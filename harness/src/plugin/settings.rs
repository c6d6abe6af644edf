//! `respire-conform.toml`, the optional file in a plugin's folder.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::model::{MAX_CONFIG_PLACES, Overrides, Rule, is_custom_id};
use crate::text::{FileError, TomlFile, suggestion};

/// How respire-conform judges this plugin.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The format version; 1 if left out.
    pub version: Option<u32>,
    /// The host to judge the plugin for, or a list of hosts. `--host` wins over it.
    #[schemars(with = "Option<Hosts>")]
    host: Option<Spanned<Hosts>>,
    pub promises: Overrides,
    /// Failures that do not fail the run. One that no longer fails does.
    #[schemars(with = "Vec<KnownFailure>")]
    pub baseline: Vec<Spanned<KnownFailure>>,
    /// Results that may stay undetermined.
    #[schemars(with = "Vec<Accepted>")]
    pub accept_undetermined: Vec<Spanned<Accepted>>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`host` is the id of a host, or a list of such ids")]
enum Hosts {
    One(String),
    Several(Vec<String>),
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
    /// Returns the ids of the hosts that the file names.
    pub fn hosts(&self) -> &[String] {
        match self.host.as_ref().map(Spanned::get_ref) {
            Some(Hosts::One(id)) => std::slice::from_ref(id),
            Some(Hosts::Several(ids)) => ids,
            None => &[],
        }
    }

    /// Parses and checks the file. `host_ids` are the hosts that an entry may name.
    pub fn parse(file: &TomlFile, host_ids: &[&str]) -> Result<Self, FileError> {
        let settings: Self = file.parse()?;
        let failures = settings.baseline.iter().map(|entry| (entry.span(), entry.get_ref().host.as_ref()));
        let accepted = settings.accept_undetermined.iter().map(|entry| (entry.span(), entry.get_ref().host.as_ref()));
        let span_of_hosts = settings.host.as_ref().map(Spanned::span).unwrap_or_default();
        let named = settings.hosts().iter().map(|id| (span_of_hosts.clone(), Some(id)));
        for (span, id) in named.chain(failures).chain(accepted) {
            if let Some(id) = id
                && !host_ids.contains(&id.as_str())
                && !is_custom_id(id)
            {
                let hint = suggestion(id, host_ids.iter().copied());
                return Err(file.error(span, format!("unknown host `{id}`{hint}")));
            }
        }
        if settings.promises.config_places().is_some_and(|places| places.len() > MAX_CONFIG_PLACES) {
            let start = file.text.find("config_places").unwrap_or_default();
            return Err(
                file.error(start..start + 1, format!("`config_places` takes at most {MAX_CONFIG_PLACES} places"))
            );
        }
        for entry in &settings.accept_undetermined {
            let Accepted { rule, scenario, reason, .. } = entry.get_ref();
            if (rule.is_none() && scenario.is_none()) || reason.trim().is_empty() {
                return Err(file.error(entry.span(), "this entry needs a `rule` or a `scenario`, and a `reason`"));
            }
        }
        Ok(settings)
    }
}

impl KnownFailure {
    /// Whether this entry applies to `host`.
    pub fn is_for(&self, host: &str) -> bool {
        self.host.as_ref().is_none_or(|id| id == host)
    }
}

impl Accepted {
    /// Whether this entry accepts an undetermined result of `rule` in `scenario` on `host`.
    pub fn covers(&self, host: &str, rule: Rule, scenario: &str) -> bool {
        self.host.as_ref().is_none_or(|id| id == host)
            && self.rule.is_none_or(|own| own == rule)
            && self.scenario.as_ref().is_none_or(|own| own == scenario)
    }
}
