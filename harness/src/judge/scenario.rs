//! Judging one transcript. The scenario's controls and checks, and the invariants, give one finding for each rule.

use std::collections::BTreeMap;

use super::check_result::{CheckResult, Violation};
use super::checks::{PlayedStep, handed_off, memories_kept, message};
use super::{Criteria, causes, controls, invariants, unobserved};
use crate::model::{
    Delivery, Detail, Ending, Finding, Message, Need, Operation, Platform, Rule, Source, StepRecord, StepView,
    Transcript, Verdict,
};
use crate::scenario::{Check, ScenarioFile, setup_until};

/// The findings so far, and what earlier steps mean for later ones.
struct ScenarioJudge<'a> {
    criteria: &'a Criteria<'a>,
    file: &'a ScenarioFile,
    /// Whether the plugin called the engine or said anything in the whole scenario. If not, no check can pass.
    plugin_did_anything: bool,
    /// Whether the host hides its hook runs, as a real host does.
    hooks_are_hidden: bool,
    failed_controls: Vec<FailedControl<'a>>,
    /// Set by a step whose faults never took effect. It lasts until the next step that has faults or checks.
    missed_fault: Option<String>,
    /// Whether the plugin has handed a fact to the model instead of writing it.
    hands_off: bool,
    findings: BTreeMap<Rule, Finding>,
}

struct FailedControl<'a> {
    control: &'a Check,
    /// The rule that the failure breaks.
    rule: Rule,
    message: String,
}

/// Returns the plugin's message in each situation that the scenario names.
pub fn messages_in(criteria: &Criteria, file: &ScenarioFile, transcript: &Transcript) -> Vec<Message> {
    let mut messages = Vec::new();
    for index in 0..transcript.steps.len() {
        let played = PlayedStep { criteria, scenario: &file.scenario, transcript, index };
        for check in played.step().checks() {
            if let Check::Approved(situation) = check.get_ref() {
                messages.push(Message { situation: situation.situation.clone(), text: message(played, situation.at) });
            }
        }
    }
    messages
}

/// Returns one finding for each rule that the scenario tests.
pub fn judge(criteria: &Criteria, file: &ScenarioFile, transcript: &Transcript) -> Vec<Finding> {
    if let Some(findings) = load_failure(criteria, file, transcript) {
        return findings;
    }
    let mut judge = ScenarioJudge {
        criteria,
        file,
        plugin_did_anything: transcript.steps.iter().any(|record| did_anything(record, criteria)),
        hooks_are_hidden: transcript.steps.iter().any(unobserved::hooks_are_hidden),
        failed_controls: Vec::new(),
        missed_fault: None,
        hands_off: false,
        findings: BTreeMap::new(),
    };
    for index in 0..transcript.steps.len() {
        judge.judge_step(PlayedStep { criteria, scenario: &file.scenario, transcript, index });
    }
    judge.judge_unplayed_steps(transcript);
    judge.findings.into_values().collect()
}

fn did_anything(record: &StepRecord, criteria: &Criteria) -> bool {
    record.observed.seen.iter().any(|seen| seen.source != Source::Manifest)
        || record.calls_to(Operation::Status).next().is_some()
        || unobserved::hook_calls(record, criteria.plugin).next().is_some()
}

/// Returns the scenario's findings if the host imports its plugins and this one could not be loaded.
fn load_failure(criteria: &Criteria, file: &ScenarioFile, transcript: &Transcript) -> Option<Vec<Finding>> {
    let mut rules = file.scenario.rules();
    rules.extend(Rule::INVARIANTS);
    let rules = rules.into_iter().filter(|rule| criteria.applies(*rule));
    if let Some(what) = transcript.steps.iter().find_map(|record| record.observed.unsupported.as_ref()) {
        let message = format!("the plugin needs something that the emulator of this host does not have: {what}");
        let next_step = "Install what is missing, or let the plugin work without it. Where this host has a live mode, \
                         `--live` tests the plugin in the real host.";
        let undetermined = |rule| Finding {
            next_step: Some(next_step.to_owned()),
            ..criteria.finding(&file.id, rule, Verdict::Undetermined, &message)
        };
        return Some(rules.map(undetermined).collect());
    }
    let mut here = transcript.steps.iter().enumerate().filter(|(index, _)| file.scenario.machine_at(*index).is_none());
    let why = here.find_map(|(_, record)| record.observed.refusal.as_ref())?;
    let advice = "Fix the plugin's entry file. It must load in every state of the engine.";
    let mut findings: Vec<Finding> = rules.map(|rule| criteria.unloaded(&file.id, rule)).collect();
    findings.push(criteria.refused(&file.id, why, advice));
    Some(findings)
}

impl<'a> ScenarioJudge<'a> {
    fn judge_step(&mut self, played: PlayedStep<'a>) {
        let step = played.step();
        if let Some(control) = step.control.as_ref().map(|control| control.get_ref())
            && let Some(rule) = control.control_rule()
            && let CheckResult::Broken(violation) = played.result_of(control)
        {
            let number = played.index + 1;
            let message =
                format!("this test needs step {number} to work first, and that step failed: {}", violation.message);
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
        if played.scenario.machine_at(played.index).is_none() {
            self.judge_invariants(played, missed_fault.as_deref());
        }
    }

    /// `offset` is the check's position in the scenario file.
    fn judge_check(&self, rule: Rule, check: &Check, played: PlayedStep, offset: usize) -> Finding {
        let check_result = if let Some(why) = self.criteria.unmet(rule.needs()) {
            CheckResult::NotApplicable(why)
        } else if self.hands_off && rule.needs().contains(&Need::Write) {
            CheckResult::NotApplicable("the plugin hands facts to the model and writes nothing".to_owned())
        } else if let Some(check_result) = self.on_other_machine(check, played) {
            check_result
        } else {
            unless_compaction_was_cancelled(played.result_of(check), rule, played)
        };
        let is_proven = matches!(check_result, CheckResult::Held(_)) && controls::needs_evidence(check);
        let failed_control = if is_proven {
            None
        } else {
            self.failed_controls.iter().find(|failed| controls::guards(failed.control, check))
        };
        let finding = self.finding_of(rule, check_result, failed_control, played, offset);
        withdraw_pass(finding, self.missed_fault.as_deref())
    }

    /// Returns the result of a check on another machine, if it does not depend on what the plugin did there.
    fn on_other_machine(&self, check: &Check, played: PlayedStep) -> Option<CheckResult> {
        played.scenario.machine_at(played.index)?;
        let observed = &played.record().observed;
        if let Some(why) = &observed.withheld {
            return Some(CheckResult::NotApplicable(why.clone()));
        }
        // What already fails on this machine shows nothing about another one.
        if let Some(failed) = self.failed_controls.iter().find(|failed| controls::guards(failed.control, check)) {
            if self.criteria.promises.leaves_out(Platform::HERE) {
                let why = "the plugin does not run on this machine's platform, and does not promise to";
                return Some(CheckResult::NotApplicable(why.to_owned()));
            }
            return new_hook_failure(played).or(Some(CheckResult::missing(&failed.message, "")));
        }
        if let Some(why) = &observed.refusal {
            return Some(CheckResult::wrong(format!("the host cannot load the plugin: {why}"), "a plugin that loads"));
        }
        new_hook_failure(played).filter(|_| matches!(played.result_of(check), CheckResult::Held(_)))
    }

    fn judge_invariants(&mut self, played: PlayedStep, missed_fault: Option<&str>) {
        // The invariants depend on a control only if the scenario tests nothing else, or if the plugin never came as
        // far as the step's fault.
        let depends_on_controls = missed_fault.is_some() || played.scenario.rules().is_empty();
        let offset = played.scenario.steps[played.index].span().start;
        let mut check_results = Vec::new();
        for rule in Rule::INVARIANTS {
            if !played.step().waives.contains(&rule)
                && !played.step().killed
                && let Some(check_result) = invariants::result_of(rule, played.record())
            {
                check_results.push((rule, check_result));
            }
        }
        if let Some(check_result) = invariants::endless_stop(played.record()) {
            check_results.push((Rule::StopActive, check_result));
        }
        // A lost memory is wrong in any scenario.
        if let Err(violation) = memories_kept(played.record()) {
            check_results.push((Rule::StoreKeeps, violation));
        }
        for (rule, check_result) in check_results {
            let failed_control = if depends_on_controls {
                self.failed_controls.iter().find(|failed| controls::guards_invariants(failed.control))
            } else {
                None
            };
            let finding = self.finding_of(rule, check_result, failed_control, played, offset);
            self.keep_most_severe(withdraw_pass(finding, missed_fault));
        }
    }

    /// Makes the rules of the steps that were never played undetermined.
    fn judge_unplayed_steps(&mut self, transcript: &Transcript) {
        let message = format!("the scenario was cut short by {}", transcript.cut_short.as_deref().unwrap_or_default());
        let caused_by = [Rule::HookBounded, Rule::HookInTime]
            .into_iter()
            .find(|rule| self.findings.get(rule).is_some_and(|finding| finding.verdict > Verdict::Pass));
        for step in self.file.scenario.steps().skip(transcript.steps.len()) {
            for rule in step.expect.keys() {
                if self.criteria.applies(*rule) {
                    self.keep_most_severe(self.undetermined(*rule, &message, caused_by));
                }
            }
        }
    }

    /// Turns a check's result into a finding. `failed_control` is a failed control that the check depends on.
    fn finding_of(
        &self,
        rule: Rule,
        check_result: CheckResult,
        failed_control: Option<&FailedControl>,
        played: PlayedStep,
        offset: usize,
    ) -> Finding {
        match &check_result {
            CheckResult::NotApplicable(why) => return self.finding(rule, Verdict::NotApplicable, why),
            CheckResult::Untestable(why) => return self.undetermined(rule, why, None),
            CheckResult::Broken(violation) if violation.seen => return self.broken(rule, violation, played, offset),
            CheckResult::Broken(_) | CheckResult::Held(_) => {}
        }
        // The plugin did nothing wrong that was seen. That proves something only if it had its chance to act.
        if played.record().hooks().iter().any(|hook| hook.output.ending == Ending::Flooded) {
            let why = "the harness stopped a hook that printed too much, so the rest of its output is unknown";
            return self.undetermined(rule, why, Some(Rule::HookBounded));
        }
        if let Some(failed) = failed_control {
            return self.undetermined(rule, &failed.message, Some(failed.rule));
        }
        match check_result {
            CheckResult::Broken(violation) => self.broken(rule, &violation, played, offset),
            CheckResult::Held(remark) if self.plugin_did_anything => {
                self.finding(rule, Verdict::Pass, remark.as_deref().unwrap_or(rule.holds_when()))
            }
            _ => {
                let why = "the plugin neither called the engine nor said anything in this scenario";
                self.undetermined(rule, why, Some(Rule::RecallReachesModel))
            }
        }
    }

    fn finding(&self, rule: Rule, verdict: Verdict, message: &str) -> Finding {
        self.criteria.finding(&self.file.id, rule, verdict, message)
    }

    fn undetermined(&self, rule: Rule, why: &str, caused_by: Option<Rule>) -> Finding {
        Finding { caused_by, ..self.finding(rule, Verdict::Undetermined, why) }
    }

    /// Makes a failure or a warning, with its evidence and its likely cause.
    fn broken(&self, rule: Rule, violation: &Violation, played: PlayedStep, offset: usize) -> Finding {
        let (line, source) = self.file.source.line_at(offset);
        let detail = Detail {
            title: played.scenario.title.clone(),
            setup: setup_until(played.scenario, played.index),
            file: self.file.source.name.clone(),
            line,
            source: source.to_owned(),
            expected: violation.expected.clone(),
            event: violation.event,
            step: StepView::new(played.index, played.step().describe(), played.record()).shortened(),
        };
        let verdict = self.criteria.level(rule).broken();
        let message = match played.scenario.machine_at(played.index) {
            Some(machine) => format!("{}, {}", machine.describe(), violation.message),
            None => violation.message.clone(),
        };
        let (cause, diagnosis) = causes::explain(rule, violation, played);
        Finding {
            detail: Some(Box::new(detail)),
            cause: Some(cause),
            diagnosis,
            ..self.finding(rule, verdict, &message)
        }
    }

    /// Keeps `finding` if it is more severe than the rule's finding so far.
    fn keep_most_severe(&mut self, finding: Finding) {
        if self.findings.get(&finding.rule).is_none_or(|earlier| self.severity(&finding) > self.severity(earlier)) {
            self.findings.insert(finding.rule, finding);
        }
    }

    /// Returns a key that sorts findings by severity.
    ///
    /// If a real host hides one of a rule's checks, the others are not enough for a pass. So there, "not applicable"
    /// sorts just above a pass.
    fn severity(&self, finding: &Finding) -> (Verdict, bool) {
        match finding.verdict {
            Verdict::NotApplicable if self.hooks_are_hidden => (Verdict::Pass, true),
            verdict => (verdict, false),
        }
    }
}

/// Returns the failure of a hook on another machine, if no hook fails on this one.
fn new_hook_failure(played: PlayedStep) -> Option<CheckResult> {
    let failure_in = |step: PlayedStep| {
        invariants::result_of(Rule::HookExitZero, step.record())
            .filter(|result| matches!(result, CheckResult::Broken(_)))
    };
    let mut here = played.earlier_steps().filter(|step| played.scenario.machine_at(step.index).is_none());
    if here.any(|step| failure_in(step).is_some()) { None } else { failure_in(played) }
}

/// Withdraws a failure of `session.compaction` if the plugin's own hook cancelled the compaction. The model then
/// still has all its text.
fn unless_compaction_was_cancelled(check_result: CheckResult, rule: Rule, played: PlayedStep) -> CheckResult {
    if rule == Rule::SessionCompaction && matches!(played.record().observed.compaction, Some(Delivery::Blocked(_))) {
        return CheckResult::NotApplicable("the plugin cancelled the compaction".to_owned());
    }
    check_result
}

/// Turns a pass into "not applicable" if the fault that the step is about never took effect.
fn withdraw_pass(finding: Finding, missed_fault: Option<&str>) -> Finding {
    match missed_fault {
        Some(why) if finding.verdict == Verdict::Pass => {
            Finding { verdict: Verdict::NotApplicable, message: why.to_owned(), ..finding }
        }
        _ => finding,
    }
}
