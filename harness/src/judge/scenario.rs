//! Judges one transcript: its controls, its expectations and the invariants give one finding a rule.

use std::collections::BTreeMap;

use super::check_result::{CheckResult, Violation};
use super::checks::{PlayedStep, handed_off};
use super::{causes, controls, invariants, unobserved};
use crate::host::Host;
use crate::model::{
    Cause, Detail, Ending, Finding, LoadedPlugin, Need, Operation, Promises, Rule, Source, StepRecord, StepView,
    Transcript, Verdict,
};
use crate::scenario::{Check, ScenarioFile};

/// What a plugin is judged against.
pub struct Criteria<'a> {
    pub host: &'static dyn Host,
    pub plugin: &'a LoadedPlugin,
    pub promises: &'a Promises,
    pub seed: u64,
}

struct Findings<'a> {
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

impl Criteria<'_> {
    /// Why these needs are not all met.
    pub fn unmet(&self, needs: &[Need]) -> Option<String> {
        needs.iter().find_map(|need| need.unmet(self.host.info().features, self.promises))
    }

    pub fn finding(&self, scenario: &str, rule: Rule, verdict: Verdict, message: impl Into<String>) -> Finding {
        Finding::new(scenario, rule, rule.level_on(self.host.info()), verdict, message)
    }

    /// The finding of a rule that cannot be tested because the host refuses the plugin.
    pub fn unloaded(&self, scenario: &str, rule: Rule) -> Finding {
        Finding {
            caused_by: Some(Rule::PackageLoads),
            ..self.finding(scenario, rule, Verdict::Undetermined, "the host would not load the plugin")
        }
    }
}

pub fn judge(criteria: &Criteria, file: &ScenarioFile, transcript: &Transcript) -> Vec<Finding> {
    if let Some(findings) = load_failure(criteria, file, transcript) {
        return findings;
    }
    let speaks = |record: &StepRecord| record.observed.seen.iter().any(|seen| seen.source != Source::Manifest);
    let calls = |record: &StepRecord| {
        record.calls_to(Operation::Status).chain(unobserved::hook_calls(record, criteria.plugin)).next().is_some()
    };
    let lifeless = !transcript.steps.iter().any(|record| calls(record) || speaks(record));
    let blind = transcript.steps.iter().any(unobserved::blind);
    let mut findings = Findings {
        file,
        lifeless,
        blind,
        failed_controls: Vec::new(),
        missed_fault: None,
        hands_off: false,
        findings: BTreeMap::new(),
    };
    for index in 0..transcript.steps.len() {
        findings.judge_step(PlayedStep { criteria, scenario: &file.scenario, transcript, index });
    }
    let unplayed = file.scenario.steps().skip(transcript.steps.len()).flat_map(|step| step.expect.keys());
    for rule in unplayed.filter(|rule| criteria.unmet(rule.needs()).is_none()) {
        let message = format!("the scenario was cut short by {}", transcript.cut_short.as_deref().unwrap_or_default());
        let culprit = [Rule::HookBounded, Rule::HookInTime]
            .into_iter()
            .find(|rule| findings.findings.get(rule).is_some_and(|finding| finding.verdict > Verdict::Pass));
        findings.keep_most_severe(Finding {
            caused_by: culprit,
            ..criteria.finding(&file.id, *rule, Verdict::Undetermined, message)
        });
    }
    findings.findings.into_values().collect()
}

/// The findings where an imported plugin did not load, or asked more of the driver than it has.
fn load_failure(criteria: &Criteria, file: &ScenarioFile, transcript: &Transcript) -> Option<Vec<Finding>> {
    let mut rules = file.scenario.rules();
    rules.extend(Rule::INVARIANTS);
    let rules = rules.into_iter().filter(|rule| criteria.unmet(rule.needs()).is_none());
    if let Some(what) = transcript.steps.iter().find_map(|record| record.observed.unsupported.as_ref()) {
        let message = format!("the plugin needs something that the emulator of this host does not have: {what}");
        return Some(rules.map(|rule| criteria.finding(&file.id, rule, Verdict::Undetermined, &message)).collect());
    }
    let why = transcript.steps.iter().find_map(|record| record.observed.refusal.as_ref())?;
    let refused = Finding {
        cause: Some(Cause {
            text: "Fix the plugin's entry file. It must load in every state of the engine.".into(),
            key: None,
        }),
        ..criteria.finding(&file.id, Rule::PackageLoads, Verdict::Fail, format!("the host refuses the plugin: {why}"))
    };
    Some(rules.map(|rule| criteria.unloaded(&file.id, rule)).chain([refused]).collect())
}

impl<'a> Findings<'a> {
    fn judge_step(&mut self, played: PlayedStep<'a>) {
        let step = played.step();
        if let Some(control) = step.control.as_ref().map(|control| control.get_ref())
            && let Some(rule) = control.control_rule()
            && let CheckResult::Broken(violation) = played.result_of(control)
        {
            let message = format!(
                "this test needs step {} to work first, and that step failed: {}",
                played.index + 1,
                violation.message
            );
            self.failed_controls.push(FailedControl { control, rule, message });
        }
        let missed_fault = controls::missed_fault(step, played.record());
        if !step.faults.is_empty() {
            self.missed_fault.clone_from(&missed_fault);
        }
        self.hands_off |= handed_off(played);
        for (rule, checks) in &step.expect {
            for check in checks {
                self.keep_most_severe(self.judge_check(*rule, check.get_ref(), played, check.span().start));
            }
        }
        if !step.expect.is_empty() {
            self.missed_fault = None;
        }
        self.judge_invariants(played, missed_fault.as_deref());
    }

    fn judge_check(&self, rule: Rule, check: &Check, played: PlayedStep, offset: usize) -> Finding {
        let check_result = if let Some(why) = played.criteria.unmet(rule.needs()) {
            CheckResult::NotApplicable(why)
        } else if self.hands_off && rule.needs().contains(&Need::Write) {
            CheckResult::NotApplicable("the plugin hands facts to the model and writes nothing".to_owned())
        } else {
            played.result_of(check)
        };
        let is_seen_to_hold = matches!(check_result, CheckResult::Held(_)) && controls::needs_evidence(check);
        let guard =
            self.failed_controls.iter().find(|failed| !is_seen_to_hold && controls::guards(failed.control, check));
        let finding = self.finding(rule, check_result, guard, played, offset);
        without_pass(finding, self.missed_fault.as_deref())
    }

    /// An invariant depends on a control only where the scenario is about nothing else, or where the plugin never
    /// came far enough to meet the step's fault.
    fn judge_invariants(&mut self, played: PlayedStep, missed_fault: Option<&str>) {
        let depends_on_controls = missed_fault.is_some() || played.scenario.rules().is_empty();
        let offset = played.scenario.steps[played.index].span().start;
        let mut check_results = Vec::new();
        for rule in Rule::INVARIANTS.into_iter().filter(|rule| !played.step().waives.contains(rule)) {
            check_results.extend(invariants::result_of(rule, played.record()).map(|check_result| (rule, check_result)));
        }
        check_results
            .extend(invariants::endless_stop(played.record()).map(|check_result| (Rule::StopActive, check_result)));
        for (rule, check_result) in check_results {
            let mut failed = self.failed_controls.iter();
            let guard = failed.find(|failed| depends_on_controls && controls::guards_invariants(failed.control));
            let finding = self.finding(rule, check_result, guard, played, offset);
            self.keep_most_severe(without_pass(finding, missed_fault));
        }
    }

    /// `guard` is a failed control that the check depends on.
    fn finding(
        &self,
        rule: Rule,
        check_result: CheckResult,
        guard: Option<&FailedControl>,
        played: PlayedStep,
        offset: usize,
    ) -> Finding {
        let finding = |verdict, message: String| played.criteria.finding(&self.file.id, rule, verdict, message);
        let flooded = played.record().hooks().iter().any(|hook| hook.output.ending == Ending::Flooded);
        match (check_result, guard) {
            (CheckResult::NotApplicable(why), _) => finding(Verdict::NotApplicable, why),
            (CheckResult::Untestable(why), _) => finding(Verdict::Undetermined, why),
            (CheckResult::Held(_) | CheckResult::Broken(Violation { seen: false, .. }), _) if flooded => {
                let why = "the harness stopped a hook that printed too much, so the rest of its output is unknown";
                Finding { caused_by: Some(Rule::HookBounded), ..finding(Verdict::Undetermined, why.to_owned()) }
            }
            (CheckResult::Held(remark), None) if !self.lifeless => {
                finding(Verdict::Pass, remark.unwrap_or_else(|| rule.holds_when().to_owned()))
            }
            (CheckResult::Broken(violation), control) if violation.seen || control.is_none() => {
                let (line, source) = self.file.source.line_at(offset);
                let step = StepView::new(played.index, played.step().describe(), played.record());
                let cause = Some(causes::of(rule, &violation, played));
                let detail = Detail {
                    file: self.file.source.name.clone(),
                    line,
                    source: source.to_owned(),
                    expected: violation.expected,
                    event: violation.event,
                    step,
                };
                let broken = finding(Verdict::Fail, violation.message);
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
    fn keep_most_severe(&mut self, finding: Finding) {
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
