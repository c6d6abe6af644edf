//! The result of a run. Every report renders a [`Run`], and the JSON report is one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Finding, HostSummary, Level, Message, PACKAGE_SCENARIO, PLATFORM_SCENARIO, Promises, Rule, StepView, Verdict,
};
use crate::text::{counted, translate};
use crate::tr;

/// What respire-conform found out about one plugin on one host.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// The version of this format. Within a version, fields are only added.
    pub schema: u32,
    /// The id of the host.
    pub host: String,
    /// How well the host is known.
    pub host_facts: HostSummary,
    /// The real host, if it played the scenarios.
    pub live: Option<RealHost>,
    /// The plugin as it was named on the command line.
    pub plugin: String,
    pub plugin_version: Option<String>,
    pub seed: u64,
    /// Whether a broken SHOULD fails the run.
    pub strict: bool,
    pub seconds: f64,
    /// The part of `seconds` that was spent on playing timing failures again.
    pub confirming_seconds: f64,
    /// Why the scenarios had no namespaces of their own, if they had none.
    pub unisolated: Option<String>,
    pub conclusion: Conclusion,
    /// Whether only a part of the suite was played. The conclusion is then about that part.
    #[serde(default)]
    pub partial: bool,
    /// How many generated conversations were played, if this was a search by `explore`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explored: Option<usize>,
    /// The promises that the plugin was judged by.
    pub promises: Promises,
    /// The scenarios that were played.
    pub scenarios: Vec<ScenarioRun>,
    pub results: Vec<Finding>,
    /// The baseline entries that no longer fail. They fail the run.
    pub stale: Vec<StaleEntry>,
    /// What the plugin told the model in each situation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<Message>,
    /// What this run did not judge, one sentence for each kind.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_judged: Vec<String>,
}

/// One scenario that was played.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ScenarioRun {
    pub id: String,
    pub title: String,
    pub seconds: f64,
    /// The CPU time of the hooks, and of the engine calls that they made.
    pub plugin_cpu_seconds: f64,
    /// The scenario's sandbox, if it was kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<PathBuf>,
    /// Every step of the scenario. It is kept only for the reports that show it.
    #[serde(skip)]
    pub conversation: Vec<StepView>,
}

/// The real host's program.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RealHost {
    pub program: PathBuf,
    pub version: String,
    /// Whether it is newer than the version that the harness was verified with.
    pub newer: bool,
}

/// A baseline entry that no longer fails.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct StaleEntry {
    pub rule: Rule,
    pub scenario: String,
    pub file: String,
    pub line: usize,
    pub message: String,
    /// The entry's position among the file's entries.
    #[serde(skip)]
    pub index: usize,
}

/// The result of the whole run, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Conclusion {
    Conformant,
    /// Nothing failed, but the harness itself had an error, a MUST is undetermined, or nothing was checked.
    NoVerdict,
    NotConformant,
}

impl Conclusion {
    /// The conclusion that follows from a run's findings and its stale baseline entries.
    pub fn of(findings: &[Finding], stale: &[StaleEntry], strict: bool) -> Self {
        let any_is = |verdict| findings.iter().any(|finding| finding.verdict == verdict);
        if !stale.is_empty() || any_is(Verdict::Fail) || (strict && any_is(Verdict::Warn)) {
            return Self::NotConformant;
        }
        let is_open_must = |finding: &Finding| finding.verdict == Verdict::Undetermined && finding.level == Level::Must;
        let checked_anything = any_is(Verdict::Pass) || any_is(Verdict::Warn) || any_is(Verdict::Known);
        if any_is(Verdict::Error) || findings.iter().any(is_open_must) || !checked_anything || never_loaded(findings) {
            return Self::NoVerdict;
        }
        Self::Conformant
    }
}

/// Whether the host refused the plugin, so that no scenario shows anything of it. No baseline can make that pass.
pub fn never_loaded(findings: &[Finding]) -> bool {
    let is_refusal = |finding: &Finding| {
        finding.rule == Rule::PackageLoads && matches!(finding.verdict, Verdict::Fail | Verdict::Known)
    };
    let shows_behaviour = |finding: &Finding| {
        ![PACKAGE_SCENARIO, PLATFORM_SCENARIO].contains(&&*finding.scenario) && finding.verdict == Verdict::Pass
    };
    findings.iter().any(is_refusal) && !findings.iter().any(shows_behaviour)
}

/// Each rule's verdict, which is the most severe among its findings.
pub fn verdicts_by_rule(findings: &[Finding]) -> BTreeMap<Rule, Verdict> {
    let mut verdicts = BTreeMap::new();
    for finding in findings {
        let verdict = verdicts.entry(finding.rule).or_insert(finding.verdict);
        *verdict = finding.verdict.max(*verdict);
    }
    verdicts
}

impl RealHost {
    /// Names the version, and says so if it is newer than the `verified` one.
    pub fn describe(&self, verified: &str) -> String {
        let caveat =
            if self.newer { tr!(", newer than the verified {verified}", verified = verified) } else { String::new() };
        tr!("the real host, version {version}{caveat}", version = self.version, caveat = caveat)
    }
}

impl Run {
    pub const SCHEMA: u32 = 1;

    /// Says where the knowledge of the host's behaviour comes from.
    pub fn host_known_from(&self) -> String {
        match &self.live {
            Some(real_host) => real_host.describe(&self.host_facts.version),
            None => translate(&self.host_facts.known_from()),
        }
    }

    /// The conclusion in words.
    pub fn conclusion_text(&self) -> String {
        let has_known = self.results.iter().any(|finding| finding.verdict == Verdict::Known);
        if let (Conclusion::Conformant, Some(conversations)) = (self.conclusion, self.explored) {
            let found = if self.results.iter().any(Finding::is_broken) {
                tr!("only warnings found")
            } else {
                tr!("nothing found")
            };
            let beyond = if has_known { tr!(" beyond the baseline") } else { String::new() };
            let played = counted(conversations, "conversation");
            return tr!("{found}{beyond} in {played}", found = found, beyond = beyond, played = played);
        }
        let checked_nothing = self.results.iter().all(|finding| finding.verdict == Verdict::NotApplicable);
        let text = match self.conclusion {
            Conclusion::Conformant if has_known => tr!("conformant but for its baseline"),
            Conclusion::Conformant => tr!("conformant"),
            Conclusion::NotConformant => tr!("not conformant"),
            Conclusion::NoVerdict if checked_nothing => tr!("no verdict, as nothing was checked"),
            Conclusion::NoVerdict if never_loaded(&self.results) => tr!("no verdict, as the plugin does not load"),
            Conclusion::NoVerdict => tr!("no verdict"),
        };
        if self.partial && self.conclusion == Conclusion::Conformant {
            return tr!("{conclusion}, in this partial run", conclusion = text);
        }
        text
    }

    /// Says how many rules have each verdict.
    pub fn tally(&self) -> String {
        let mut counts: BTreeMap<Verdict, usize> = BTreeMap::new();
        for verdict in self.verdicts().into_values() {
            *counts.entry(verdict).or_default() += 1;
        }
        let parts: Vec<String> = counts
            .iter()
            .rev()
            .map(|(verdict, rules)| tr!("{rules} {verdict}", rules = rules, verdict = verdict.label()))
            .collect();
        tr!("Rules: {tally}", tally = parts.join(&tr!(", ")))
    }

    pub fn verdicts(&self) -> BTreeMap<Rule, Verdict> {
        verdicts_by_rule(&self.results)
    }
}
