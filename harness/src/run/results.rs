//! The results of a run while they can still change, and the one place where they become a [`Run`].

use std::collections::BTreeSet;

use super::{Options, PluginUnderTest, RunEnv};
use crate::model::{Conclusion, Finding, Message, Run, ScenarioRun, StaleEntry};

/// What the scenarios showed. A command may still apply a baseline and add the commands that rerun a failure.
#[derive(Debug, Default)]
pub struct Results {
    pub findings: Vec<Finding>,
    /// The scenarios that were played.
    pub scenarios: Vec<ScenarioRun>,
    pub stale: Vec<StaleEntry>,
    /// Whether only a part of the suite was asked for, or was played.
    pub is_partial: bool,
    /// Whether these results come from a saved report, which may lack any finding.
    pub is_saved: bool,
    /// The scenarios that were left out after a failure.
    pub unplayed: BTreeSet<String>,
    pub messages: Vec<Message>,
    pub not_judged: Vec<String>,
    pub seconds: f64,
    /// The part of `seconds` that was spent on playing timing failures again.
    pub confirming_seconds: f64,
    /// How many generated conversations were played, if this was a search.
    pub explored: Option<usize>,
}

impl Results {
    /// Draws the conclusion. `name` is the plugin as the user named it.
    pub fn into_run(self, name: &str, under_test: &PluginUnderTest, run_env: &RunEnv, options: &Options) -> Run {
        let host = under_test.host.info();
        Run {
            schema: Run::SCHEMA,
            host: host.id.to_owned(),
            host_facts: host.summary(),
            live: under_test.real_host.clone(),
            plugin: name.to_owned(),
            plugin_version: under_test.plugin().version.clone(),
            seed: options.seed,
            strict: options.strict,
            seconds: self.seconds,
            confirming_seconds: self.confirming_seconds,
            unisolated: run_env.unisolated.clone(),
            conclusion: Conclusion::of(&self.findings, &self.stale, options.strict),
            partial: self.is_partial,
            explored: self.explored,
            promises: under_test.promises.clone(),
            scenarios: self.scenarios,
            results: self.findings,
            stale: self.stale,
            messages: self.messages,
            not_judged: self.not_judged,
        }
    }
}
