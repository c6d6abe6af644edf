//! The result of a run. Every report renders this, and the JSON report is this.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::{RealHost, StaleEntry};
use crate::host::Facts;
use crate::judge::{Finding, Level, PACKAGE_SCENARIO, Rule, StepView, Verdict};
use crate::plugin::Promises;
use crate::text::{count, name_of};

/// What respire-conform found of one plugin on one host.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Run {
    /// The version of this format. Fields are only added within a version.
    pub schema: u32,
    pub host: &'static str,
    /// How well the host is known.
    pub host_facts: &'static Facts,
    /// Set if the real host played the scenarios.
    pub live: Option<RealHost>,
    /// The plugin as it was named on the command line.
    pub plugin: String,
    pub plugin_version: Option<String>,
    pub seed: u64,
    pub strict: bool,
    pub seconds: f64,
    /// The part of `seconds` spent playing timing failures again.
    pub confirming_seconds: f64,
    /// Why scenarios had no namespaces of their own, if they had none.
    pub unisolated: Option<String>,
    pub conclusion: Conclusion,
    /// How many generated conversations were played, if this was a search by `explore`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explored: Option<usize>,
    /// What the plugin was held to.
    pub promises: Promises,
    /// The scenarios that were played.
    pub scenarios: Vec<ScenarioRun>,
    pub results: Vec<Finding>,
    /// Baseline entries that no longer fail. They fail the run.
    pub stale: Vec<StaleEntry>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ScenarioRun {
    pub id: String,
    pub title: String,
    pub seconds: f64,
    /// The CPU time of the hooks, and of the engine calls that they made.
    pub plugin_cpu_seconds: f64,
    /// Its sandbox, if that was kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<PathBuf>,
    /// Kept only for reports that show it.
    #[serde(skip)]
    pub conversation: Vec<StepView>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Conclusion {
    Conformant,
    /// Nothing failed, but the harness broke, a MUST is undetermined, or nothing was checked.
    NoVerdict,
    NotConformant,
}

impl Run {
    pub const SCHEMA: u32 = 1;

    pub fn conclude(&mut self) {
        let any = |test: &dyn Fn(&Finding) -> bool| self.results.iter().any(test);
        let unsure = |finding: &Finding| {
            finding.verdict == Verdict::Error
                || (finding.verdict == Verdict::Undetermined && finding.level == Level::Must)
        };
        let checked = |finding: &Finding| matches!(finding.verdict, Verdict::Pass | Verdict::Warn | Verdict::Known);
        self.conclusion = if !self.stale.is_empty()
            || any(&|finding| finding.verdict == Verdict::Fail || (self.strict && finding.verdict == Verdict::Warn))
        {
            Conclusion::NotConformant
        } else if any(&unsure) || !any(&checked) || self.never_loaded() {
            Conclusion::NoVerdict
        } else {
            Conclusion::Conformant
        };
    }

    /// Whether the host refused the plugin, so that no scenario shows anything of it. No baseline can excuse that.
    pub fn never_loaded(&self) -> bool {
        let is_refusal = |finding: &Finding| {
            finding.rule == Rule::PackageLoads && matches!(finding.verdict, Verdict::Fail | Verdict::Known)
        };
        let shows_behaviour =
            |finding: &Finding| finding.scenario != PACKAGE_SCENARIO && finding.verdict == Verdict::Pass;
        self.results.iter().any(is_refusal) && !self.results.iter().any(shows_behaviour)
    }

    /// What the verdicts on the host's behaviour rest on.
    pub fn host_known_from(&self) -> String {
        self.live.as_ref().map_or_else(|| self.host_facts.known_from(), |live| live.describe(self.host_facts.version))
    }

    pub fn conclusion_text(&self) -> String {
        if let (Conclusion::Conformant, Some(conversations)) = (self.conclusion, self.explored) {
            let found = if self.results.iter().any(Finding::is_broken) { "only warnings" } else { "nothing" };
            let known = self.results.iter().any(|finding| finding.verdict == Verdict::Known);
            let beyond = if known { " beyond the baseline" } else { "" };
            return format!("{found} found{beyond} in {}", count(conversations, "conversation"));
        }
        let text = match self.conclusion {
            Conclusion::Conformant if self.results.iter().any(|finding| finding.verdict == Verdict::Known) => {
                "conformant but for its baseline"
            }
            Conclusion::Conformant => "conformant",
            Conclusion::NotConformant => "not conformant",
            Conclusion::NoVerdict if self.results.iter().all(|finding| finding.verdict == Verdict::NotApplicable) => {
                "no verdict, as nothing was checked"
            }
            Conclusion::NoVerdict if self.never_loaded() => "no verdict, as the plugin does not load",
            Conclusion::NoVerdict => "no verdict",
        };
        text.to_owned()
    }

    /// How many rules have each verdict, in words.
    pub fn tally(&self) -> String {
        let mut counts: BTreeMap<Verdict, usize> = BTreeMap::new();
        self.verdicts().into_values().for_each(|verdict| *counts.entry(verdict).or_default() += 1);
        format!(
            "Rules: {}",
            counts
                .iter()
                .rev()
                .map(|(verdict, rules)| format!("{rules} {}", name_of(verdict)))
                .collect::<Vec<_>>()
                .join(", ")
        )
    }

    /// Each rule's verdict: the weightiest among its findings.
    pub fn verdicts(&self) -> BTreeMap<Rule, Verdict> {
        let mut verdicts = BTreeMap::new();
        for finding in &self.results {
            let verdict = verdicts.entry(finding.rule).or_insert(finding.verdict);
            *verdict = finding.verdict.max(*verdict);
        }
        verdicts
    }
}
