//! Judges one transcript: its controls, its expectations and the invariants give one finding a rule.

use std::collections::BTreeMap;

use fake_rsrs::Operation;

use super::checks::{Moment, handed_off};
use super::ruling::{Breach, Ruling};
use super::{Cause, Detail, Finding, Rule, StepView, Verdict, causes, controls, invariants, unobserved};
use crate::host::{Host, Loaded};
use crate::plugin::Promises;
use crate::scenario::{Check, Need, ScenarioFile};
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
    failed_controls: Vec<FailedControl<'a>>,
    /// Set from a step whose faults never took effect, until the next step that has faults or checks.
    missed_fault: Option<String>,
    hands_off: bool,
    findings: BTreeMap<Rule, Finding>,
}

struct FailedControl<'a> {
    control: &'a Check,
    /// The rule that the failure breaks.
    rule: Rule,
    message: String,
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
    let mut bench = Bench {
        file,
        lifeless,
        blind,
        failed_controls: Vec::new(),
        missed_fault: None,
        hands_off: false,
        findings: BTreeMap::new(),
    };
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

impl<'a> Bench<'a> {
    fn hear(&mut self, moment: Moment<'a>) {
        let step = moment.step();
        if let Some(control) = step.control.as_ref().map(|control| control.get_ref())
            && let Some(rule) = control.control_rule()
            && let Ruling::Broken(breach) = moment.rule_on(control)
        {
            let message = format!("its control in step {} failed: {}", moment.index + 1, breach.message);
            self.failed_controls.push(FailedControl { control, rule, message });
        }
        let missed_fault = controls::missed_fault(step, moment.record());
        if !step.faults.is_empty() {
            self.missed_fault.clone_from(&missed_fault);
        }
        self.hands_off |= handed_off(moment);
        for (rule, checks) in &step.expect {
            for check in checks {
                self.enter(self.judge_check(*rule, check.get_ref(), moment, check.span().start));
            }
        }
        if !step.expect.is_empty() {
            self.missed_fault = None;
        }
        self.judge_invariants(moment, missed_fault.as_deref());
    }

    fn judge_check(&self, rule: Rule, check: &Check, moment: Moment, offset: usize) -> Finding {
        let ruling = if let Some(why) = moment.standard.unmet(rule.needs()) {
            Ruling::NotApplicable(why)
        } else if self.hands_off && rule.needs().contains(&Need::Write) {
            Ruling::NotApplicable("the plugin hands facts to the model and writes nothing".to_owned())
        } else {
            moment.rule_on(check)
        };
        let is_seen_to_hold = matches!(ruling, Ruling::Held(_)) && controls::needs_evidence(check);
        let guard =
            self.failed_controls.iter().find(|failed| !is_seen_to_hold && controls::guards(failed.control, check));
        let finding = self.finding(rule, ruling, guard, moment, offset);
        without_pass(finding, self.missed_fault.as_deref())
    }

    /// An invariant depends on a control only where the scenario is about nothing else, or where the plugin never
    /// came far enough to meet the step's fault.
    fn judge_invariants(&mut self, moment: Moment, missed_fault: Option<&str>) {
        let depends_on_controls = missed_fault.is_some() || moment.scenario.rules().is_empty();
        let offset = moment.scenario.steps[moment.index].span().start;
        let mut rulings = Vec::new();
        for rule in Rule::INVARIANTS.into_iter().filter(|rule| !moment.step().waives.contains(rule)) {
            rulings.extend(invariants::rule_on(rule, moment.record()).map(|ruling| (rule, ruling)));
        }
        rulings.extend(invariants::endless_stop(moment.record()).map(|ruling| (Rule::StopActive, ruling)));
        for (rule, ruling) in rulings {
            let mut failed = self.failed_controls.iter();
            let guard = failed.find(|failed| depends_on_controls && controls::guards_invariants(failed.control));
            let finding = self.finding(rule, ruling, guard, moment, offset);
            self.enter(without_pass(finding, missed_fault));
        }
    }

    /// `guard` is a failed control that the check depends on.
    fn finding(
        &self,
        rule: Rule,
        ruling: Ruling,
        guard: Option<&FailedControl>,
        moment: Moment,
        offset: usize,
    ) -> Finding {
        let finding = |verdict, message: String| moment.standard.finding(&self.file.id, rule, verdict, message);
        let flooded = moment.record().hooks().iter().any(|hook| hook.output.ending == Ending::Flooded);
        match (ruling, guard) {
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
                let (why, culprit) = match control {
                    Some(failed) => (failed.message.clone(), failed.rule),
                    None => (lifeless, Rule::RecallReachesModel),
                };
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

/// Withdraws a pass whose step did not meet the fault that it was meant to meet.
fn without_pass(finding: Finding, missed_fault: Option<&str>) -> Finding {
    match missed_fault {
        Some(why) if finding.verdict == Verdict::Pass => {
            Finding { verdict: Verdict::NotApplicable, message: why.to_owned(), ..finding }
        }
        _ => finding,
    }
}
