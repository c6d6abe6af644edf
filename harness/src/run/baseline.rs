//! Compares a run's findings with the plugin's baseline.

use std::collections::BTreeSet;

use super::{Results, Selection};
use crate::model::{Finding, Mode, Rule, StaleEntry, Verdict, verdicts_by_rule};
use crate::plugin::Settings;
use crate::text::TomlFile;

/// A plugin's baseline, and the run that it is applied to.
pub struct Baseline<'a> {
    pub settings: &'a Settings,
    /// The file that `settings` was read from.
    pub file: &'a TomlFile,
    /// The id of the run's host.
    pub host: &'a str,
    pub mode: &'a Mode,
    pub selection: &'a Selection,
}

impl Baseline<'_> {
    /// Marks the findings that the baseline lists as known, and returns the entries that no longer fail.
    pub fn apply_to(&self, results: &mut Results) -> Vec<StaleEntry> {
        let Results { findings, is_saved, unplayed, .. } = results;
        let mut stale = Vec::new();
        for (index, spanned) in self.settings.baseline.iter().enumerate() {
            let entry = spanned.get_ref();
            if !entry.is_for(self.host) || !self.selection.includes(&entry.scenario, entry.rule) {
                continue;
            }
            let is_listed = |finding: &&mut Finding| finding.rule == entry.rule && finding.scenario == entry.scenario;
            let change = match findings.iter_mut().find(is_listed) {
                Some(finding) if finding.is_broken() => {
                    mark_known(finding, entry.reason.clone());
                    continue;
                }
                Some(Finding { verdict: Verdict::Pass, .. }) => "now passes",
                // The emulation judges what a real host does not show, so the entry is still needed there.
                Some(Finding { verdict: Verdict::NotApplicable, .. }) if !self.mode.observes_hooks() => continue,
                Some(Finding { verdict: Verdict::NotApplicable, .. }) => "no longer applies",
                Some(_) => continue,
                None if *is_saved || unplayed.contains(&entry.scenario) => continue,
                None => "is not among this run's results",
            };
            let (line, _) = self.file.line_at(spanned.span().start);
            stale.push(StaleEntry {
                rule: entry.rule,
                scenario: entry.scenario.clone(),
                file: self.file.name.clone(),
                line,
                message: format!(
                    "{} in {} {change}; remove the entry, or run `respire-conform baseline`",
                    entry.rule, entry.scenario
                ),
                index,
            });
        }
        self.accept_undetermined(findings);
        stale
    }

    /// Marks an undetermined finding as known if the baseline accepts it by name, or if a known failure caused it.
    pub fn accept_undetermined(&self, findings: &mut [Finding]) {
        let known_broken = rules_known_to_fail_everywhere(findings);
        for finding in findings.iter_mut().filter(|finding| finding.verdict == Verdict::Undetermined) {
            let mut entries = self.settings.accept_undetermined.iter().map(|entry| entry.get_ref());
            if let Some(entry) = entries.find(|entry| entry.covers(self.host, finding.rule, &finding.scenario)) {
                mark_known(finding, Some(format!("not tested: {}", entry.reason)));
            } else if let Some(root) = finding.caused_by
                && known_broken.contains(&root)
            {
                mark_known(finding, Some(format!("not tested, because of the known failure of {root}")));
            }
        }
    }
}

/// Returns the rules that pass nowhere and whose failures are all in the baseline.
///
/// A control that needs such a rule is expected to fail. If the rule passed somewhere, a failed control could be a new
/// fault.
fn rules_known_to_fail_everywhere(findings: &[Finding]) -> BTreeSet<Rule> {
    let has = |rule, verdict| findings.iter().any(|finding| finding.rule == rule && finding.verdict == verdict);
    let mut rules = BTreeSet::new();
    for (rule, worst) in verdicts_by_rule(findings) {
        let fails_everywhere = has(rule, Verdict::Known) && !has(rule, Verdict::Pass) && worst <= Verdict::Undetermined;
        if fails_everywhere && rule != Rule::PackageLoads {
            rules.insert(rule);
        }
    }
    rules
}

fn mark_known(finding: &mut Finding, reason: Option<String>) {
    finding.verdict = Verdict::Known;
    finding.reason = reason;
}
