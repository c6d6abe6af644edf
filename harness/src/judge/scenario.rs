//! Judges one transcript: its controls, its expectations and the invariants give one finding a rule.

use std::collections::BTreeMap;

use fake_rsrs::Operation;

use super::checks::{Moment, handed_off};
use super::ruling::{Breach, Ruling};
use super::{Cause, Detail, Finding, Rule, StepView, Verdict, causes, invariants, unobserved};
use crate::host::{Host, Loaded};
use crate::plugin::Promises;
use crate::scenario::{Need, ScenarioFile};
use crate::transcript::{Ending, Source, StepRecord, Transcript};

/// What a plugin is judged against.
pub struct Standard<'a> {
    pub host: &'static dyn Host,
    pub plugin: &'a Loaded,
    pub promises: &'a Promises,
    pub seed: u64,
}

struct Bench<'a> {
    file: &'a ScenarioFile,
    /// The plugin neither called the engine nor said anything in the whole scenario.
    lifeless: bool,
    /// Hook runs could not be observed.
    blind: bool,
    /// What went wrong with a control, and the rule to blame. Silence proves nothing after it.
    failed_control: Option<(String, Rule)>,
    hands_off: bool,
    findings: BTreeMap<Rule, Finding>,
}

impl Standard<'_> {
    /// Why these needs are not all met.
    pub fn unmet(&self, needs: &[Need]) -> Option<String> {
        needs.iter().find_map(|need| need.unmet(self.host.facts().features, self.promises))
    }

    pub fn finding(&self, scenario: &str, rule: Rule, verdict: Verdict, message: impl Into<String>) -> Finding {
        Finding::new(scenario, rule, rule.level_on(self.host.facts()), verdict, message)
    }

    /// The finding of a rule that cannot be tested because the host refuses the plugin.
    pub fn unloaded(&self, scenario: &str, rule: Rule) -> Finding {
        Finding {
            caused_by: Some(Rule::PackageLoads),
            ..self.finding(scenario, rule, Verdict::Undetermined, "the host would not load the plugin")
        }
    }
}

pub fn judge(standard: &Standard, file: &ScenarioFile, transcript: &Transcript) -> Vec<Finding> {
    if let Some(findings) = unheard(standard, file, transcript) {
        return findings;
    }
    let speaks = |record: &StepRecord| record.observed.seen.iter().any(|seen| seen.source != Source::Manifest);
    let calls = |record: &StepRecord| {
        record.calls_to(Operation::Status).chain(unobserved::hook_calls(record, standard.plugin)).next().is_some()
    };
    let lifeless = !transcript.steps.iter().any(|record| calls(record) || speaks(record));
    let blind = transcript.steps.iter().any(unobserved::blind);
    let mut bench = Bench { file, lifeless, blind, failed_control: None, hands_off: false, findings: BTreeMap::new() };
    for index in 0..transcript.steps.len() {
        bench.hear(Moment { standard, scenario: &file.scenario, transcript, index });
    }
    let unplayed = file.scenario.steps().skip(transcript.steps.len()).flat_map(|step| step.expect.keys());
    for rule in unplayed.filter(|rule| standard.unmet(rule.needs()).is_none()) {
        let message = format!("the scenario was cut short by {}", transcript.cut_short.as_deref().unwrap_or_default());
        let culprit = [Rule::HookBounded, Rule::HookInTime]
            .into_iter()
            .find(|rule| bench.findings.get(rule).is_some_and(|finding| finding.verdict > Verdict::Pass));
        bench
            .enter(Finding { caused_by: culprit, ..standard.finding(&file.id, *rule, Verdict::Undetermined, message) });
    }
    bench.findings.into_values().collect()
}

/// The findings where an imported plugin did not load, or asked more of the driver than it has.
fn unheard(standard: &Standard, file: &ScenarioFile, transcript: &Transcript) -> Option<Vec<Finding>> {
    let mut rules = file.scenario.rules();
    rules.extend(Rule::INVARIANTS);
    let rules = rules.into_iter().filter(|rule| standard.unmet(rule.needs()).is_none());
    if let Some(what) = transcript.steps.iter().find_map(|record| record.observed.unsupported.as_ref()) {
        let message = format!("the plugin needs something that the stand-in for this host lacks: {what}");
        return Some(rules.map(|rule| standard.finding(&file.id, rule, Verdict::Undetermined, &message)).collect());
    }
    let why = transcript.steps.iter().find_map(|record| record.observed.refusal.as_ref())?;
    let refused = Finding {
        cause: Some(Cause {
            text: "Mend the entry, so that it loads whatever state the engine is in.".into(),
            key: None,
        }),
        ..standard.finding(&file.id, Rule::PackageLoads, Verdict::Fail, format!("the host refuses the plugin: {why}"))
    };
    Some(rules.map(|rule| standard.unloaded(&file.id, rule)).chain([refused]).collect())
}

impl Bench<'_> {
    fn hear(&mut self, moment: Moment) {
        let (step, step_offset) = (moment.step(), moment.scenario.steps[moment.index].span().start);
        if let Some(control) = step.control.as_ref().map(|control| control.get_ref())
            && let (Ruling::Broken(breach), Some(rule), None) =
                (moment.rule_on(control), control.control_rule(), &self.failed_control)
        {
            self.failed_control =
                Some((format!("its control in step {} failed: {}", moment.index + 1, breach.message), rule));
        }
        self.hands_off |= handed_off(moment);
        for (rule, check) in
            step.expect.iter().flat_map(|(rule, checks)| checks.iter().map(move |check| (*rule, check)))
        {
            let no_write = (self.hands_off && rule.needs().contains(&Need::Write))
                .then(|| "the plugin hands facts to the model and writes nothing".to_owned());
            let ruling = moment
                .standard
                .unmet(rule.needs())
                .or(no_write)
                .map_or_else(|| moment.rule_on(check.get_ref()), Ruling::NotApplicable);
            self.enter(self.finding(rule, ruling, moment, check.span().start));
        }
        let endless = invariants::endless_stop(moment.record()).map(|ruling| (Rule::StopActive, ruling));
        let invariants =
            Rule::INVARIANTS.into_iter().filter_map(|rule| Some((rule, invariants::rule_on(rule, moment.record())?)));
        for (rule, ruling) in invariants.chain(endless) {
            self.enter(self.finding(rule, ruling, moment, step_offset));
        }
    }

    fn finding(&self, rule: Rule, ruling: Ruling, moment: Moment, offset: usize) -> Finding {
        let finding = |verdict, message: String| moment.standard.finding(&self.file.id, rule, verdict, message);
        let flooded = moment.record().hooks().iter().any(|hook| hook.output.ending == Ending::Flooded);
        match (ruling, &self.failed_control) {
            (Ruling::NotApplicable(why), _) => finding(Verdict::NotApplicable, why),
            (Ruling::Untestable(why), _) => finding(Verdict::Undetermined, why),
            (Ruling::Held(_) | Ruling::Broken(Breach { seen: false, .. }), _) if flooded => {
                let why = "the harness stopped a hook that its host would have gone on reading";
                Finding { caused_by: Some(Rule::HookBounded), ..finding(Verdict::Undetermined, why.to_owned()) }
            }
            (Ruling::Held(remark), None) if !self.lifeless => {
                finding(Verdict::Pass, remark.unwrap_or_else(|| rule.holds_when().to_owned()))
            }
            (Ruling::Broken(breach), control) if breach.seen || control.is_none() => {
                let (line, source) = self.file.source.line_at(offset);
                let step = StepView::new(moment.index, moment.step().describe(), moment.record());
                let cause = Some(causes::of(rule, &breach, moment));
                let detail = Detail {
                    file: self.file.source.name.clone(),
                    line,
                    source: source.to_owned(),
                    expected: breach.expected,
                    event: breach.event,
                    step,
                };
                let broken = finding(Verdict::Fail, breach.message);
                Finding { verdict: broken.level.broken(), detail: Some(Box::new(detail)), cause, ..broken }
            }
            (_, control) => {
                let lifeless = "the plugin neither called the engine nor said anything in this scenario".to_owned();
                let (why, culprit) = control.clone().unwrap_or((lifeless, Rule::RecallReachesModel));
                Finding { caused_by: Some(culprit), ..finding(Verdict::Undetermined, why) }
            }
        }
    }

    /// A rule's finding is the first of its weightiest.
    fn enter(&mut self, finding: Finding) {
        // Where a real host hides one of a rule's checks, the others do not add up to a pass.
        let weight = |finding: &Finding| match finding.verdict {
            Verdict::NotApplicable if self.blind => (Verdict::Pass, true),
            verdict => (verdict, false),
        };
        if self.findings.get(&finding.rule).is_none_or(|earlier| weight(&finding) > weight(earlier)) {
            self.findings.insert(finding.rule, finding);
        }
    }
}
