//! What has changed between two runs on one host.

use std::collections::{BTreeMap, BTreeSet};

use super::{Finding, Level, Rule, Run, Verdict};

/// The findings of the newer run that differ from the older one's, and the messages that differ.
#[derive(Default)]
pub struct Changes<'a> {
    pub broke: Vec<&'a Finding>,
    pub fixed: Vec<&'a Finding>,
    /// Failures of what the older run could not test, so that they may be old.
    pub uncovered: Vec<&'a Finding>,
    /// What the older run judged, and the newer one does not.
    pub no_longer_tested: Vec<&'a Finding>,
    /// Each situation with its old text and its new text.
    pub messages: Vec<(&'a str, &'a str, &'a str)>,
    /// How many results both runs have.
    pub compared: usize,
    /// How many results are not compared, because only one run has them.
    pub uncompared: usize,
}

impl<'a> Changes<'a> {
    /// Compares two runs to which no baseline is applied.
    pub fn between(old: &'a Run, new: &'a Run) -> Self {
        let before: BTreeMap<(Rule, &str), Verdict> =
            old.results.iter().map(|finding| ((finding.rule, &*finding.scenario), finding.verdict)).collect();
        let played_before: BTreeSet<&str> = old.scenarios.iter().map(|scenario| &*scenario.id).collect();
        let mut changes = Self::default();
        for finding in &new.results {
            // Some rules have a finding in a scenario only if they are broken there.
            let implied = (played_before.contains(&*finding.scenario) && finding.is_broken()).then_some(Verdict::Pass);
            let Some(earlier) = before.get(&(finding.rule, &*finding.scenario)).copied().or(implied) else {
                changes.uncompared += 1;
                continue;
            };
            changes.compared += 1;
            let was_broken = matches!(earlier, Verdict::Fail | Verdict::Warn);
            let was_untested = matches!(earlier, Verdict::Undetermined | Verdict::Error);
            match finding.verdict {
                Verdict::Fail | Verdict::Warn if was_untested => changes.uncovered.push(finding),
                Verdict::Fail | Verdict::Warn if !was_broken => changes.broke.push(finding),
                Verdict::Fail | Verdict::Warn | Verdict::Known => {}
                Verdict::Pass if was_broken => changes.fixed.push(finding),
                Verdict::Pass => {}
                _ if was_broken || earlier == Verdict::Pass => changes.no_longer_tested.push(finding),
                _ => {}
            }
        }
        for message in &new.messages {
            let earlier = old.messages.iter().find(|earlier| earlier.situation == message.situation);
            if let Some(earlier) = earlier.filter(|earlier| earlier.text != message.text) {
                changes.messages.push((&message.situation, &earlier.text, &message.text));
            }
        }
        changes
    }

    /// Whether the comparison cannot show that nothing broke.
    pub fn is_inconclusive(&self) -> bool {
        let is_open_must =
            |finding: &&Finding| finding.verdict != Verdict::NotApplicable && finding.level == Level::Must;
        self.compared == 0 || self.no_longer_tested.iter().any(is_open_must)
    }
}
