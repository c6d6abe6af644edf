//! Holding a run's findings against the plugin's baseline.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Run, Selection};
use crate::host;
use crate::judge::{Finding, Rule, Verdict};
use crate::plugin::Settings;
use crate::toml_file::TomlFile;

/// A baseline entry that no longer fails.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct StaleEntry {
    pub rule: Rule,
    pub scenario: String,
    pub file: String,
    pub line: usize,
    pub message: String,
    /// Its position among the file's entries.
    #[serde(skip)]
    pub index: usize,
}

impl Run {
    /// Marks known results, finds stale entries, and concludes anew.
    pub fn apply_baseline(&mut self, settings: &Settings, file: &TomlFile, selection: &Selection) {
        let sees_less = self.live.is_some() && host::by_id(self.host).is_some_and(|host| host.live().is_some());
        for (index, spanned) in settings.baseline.iter().enumerate() {
            let entry = spanned.get_ref();
            if !entry.is_for(self.host) || !selection.includes(&entry.scenario, entry.rule) {
                continue;
            }
            let finding = self
                .results
                .iter_mut()
                .find(|finding| finding.rule == entry.rule && finding.scenario == entry.scenario);
            let news = match finding {
                Some(finding) if finding.is_broken() => {
                    mark_known(finding, entry.reason.as_deref());
                    continue;
                }
                Some(Finding { verdict: Verdict::Pass, .. }) => "now passes",
                // The emulation judges what a real host does not show, so the entry is still needed there.
                Some(Finding { verdict: Verdict::NotApplicable, .. }) if sees_less => continue,
                Some(Finding { verdict: Verdict::NotApplicable, .. }) => "no longer applies",
                Some(_) => continue,
                None => "is not among this run's results",
            };
            let message = format!(
                "{} in {} {news}; remove the entry, or run `respire-conform baseline`",
                entry.rule, entry.scenario
            );
            let (line, _) = file.line_at(spanned.span().start);
            self.stale.push(StaleEntry {
                rule: entry.rule,
                scenario: entry.scenario.clone(),
                file: file.name.clone(),
                line,
                message,
                index,
            });
        }
        self.accept_undetermined(settings);
        self.conclude();
    }

    /// Marks as known what the baseline accepts by name, and what a known failure keeps from being tested.
    pub fn accept_undetermined(&mut self, settings: &Settings) {
        let verdicts = self.verdicts();
        // Only a rule that holds nowhere excuses a failed control. Otherwise that control may show a new fault.
        let holds_somewhere: Vec<Rule> = self
            .results
            .iter()
            .filter(|finding| finding.verdict == Verdict::Pass)
            .map(|finding| finding.rule)
            .collect();
        let knowns: Vec<Rule> = self
            .results
            .iter()
            .filter(|finding| finding.verdict == Verdict::Known)
            .map(|finding| finding.rule)
            .collect();
        let excuses = |root: &Rule| {
            *root != Rule::PackageLoads
                && knowns.contains(root)
                && !holds_somewhere.contains(root)
                && verdicts[root] <= Verdict::Undetermined
        };
        for finding in self.results.iter_mut().filter(|finding| finding.verdict == Verdict::Undetermined) {
            let accepted = settings
                .accept_undetermined
                .iter()
                .map(|entry| entry.get_ref())
                .find(|entry| entry.covers(self.host, finding.rule, &finding.scenario));
            let excuse = finding
                .caused_by
                .filter(excuses)
                .map(|root| format!("not tested, because of the known failure of {root}"));
            if let Some(reason) = accepted.map(|entry| format!("not tested: {}", entry.reason)).or(excuse) {
                mark_known(finding, Some(&reason));
            }
        }
    }
}

fn mark_known(finding: &mut Finding, reason: Option<&str>) {
    (finding.verdict, finding.reason) = (Verdict::Known, reason.map(str::to_owned));
}
