//! One fault is shown once, under the most basic rule that it breaks.

use respire_conform::judge::link_to_roots;
use respire_conform::model::{Ending, Event, Finding, HookRun, Rule, Verdict};

use crate::build::{Actions, Play, finding};

const RECALL_THEN_NOMEM: &str = "[[step]]\nsay = 'deploy pipeline'\ncontrol = { recalled = ['deploy'] }\n\
                                 [[step]]\nsay = '/nomem deploy'\nexpect.'recall.nomem' = ['no-recall']";
const RECALL: &str = "[[step]]\nsay = 'deploy pipeline'\n\
                      expect.'recall.reaches-model' = [{ recalled = ['deploy'] }]\n\
                      expect.'recall.score' = [{ scores = ['deploy'] }]\n\
                      [[step]]\nsay = 'weather'";

fn root_of(findings: &mut [Finding], rule: Rule) -> Option<Rule> {
    link_to_roots(findings);
    findings.iter().find(|finding| finding.rule == rule).unwrap().caused_by
}

#[test]
fn a_crash_explains_the_failures_and_the_failed_controls_that_follow_from_it() {
    let mut play = Play::new(RECALL);
    play.step(1).prompt_hook().output.ending = Ending::Exit(1);
    play.step(1).prompt_hook().output.stderr = "Traceback\nKeyError: 'prompt'\n".to_owned();
    let mut findings = [play.findings(), Play::new(RECALL_THEN_NOMEM).findings()].concat();

    assert_eq!(root_of(&mut findings, Rule::HookExitZero), None);
    for rule in [Rule::RecallReachesModel, Rule::RecallScore, Rule::RecallNomem] {
        assert_eq!(root_of(&mut findings, rule), Some(Rule::HookExitZero), "{rule}");
    }
    assert!(play.finding(Rule::RecallScore).cause.unwrap().text.contains("KeyError: 'prompt'"));
}

#[test]
fn one_error_in_two_hooks_is_one_cause() {
    let mut play = Play::new(RECALL);
    play.step(1).prompt_hook().output.ending = Ending::Exit(1);
    play.step(1).prompt_hook().output.stderr = "ModuleNotFoundError: No module named 'yaml'\n".to_owned();
    let start = HookRun { event: Event::Start, ..play.step(1).prompt_hook().clone() };
    play.step(1).observed.hooks.as_mut().unwrap().insert(0, start);
    assert_eq!(root_of(&mut play.findings(), Rule::RecallReachesModel), Some(Rule::HookExitZero));
}

#[test]
fn a_silent_hook_is_one_cause_only_if_it_never_worked() {
    let mut play = Play::new(RECALL);
    play.step(1).calls.clear();
    assert_eq!(root_of(&mut play.findings(), Rule::RecallScore), Some(Rule::RecallReachesModel));

    let mut findings = play.findings();
    findings.push(finding("other", Rule::RecallReachesModel, Verdict::Pass));
    assert_eq!(root_of(&mut findings, Rule::RecallScore), None);
}

#[test]
fn failures_with_different_causes_stay_apart() {
    let mut play = Play::new(RECALL);
    play.step(1).recall_deploy();
    play.step(2).prompt_hook().output.ending = Ending::Exit(1);
    assert_eq!(play.verdict(Rule::RecallScore), Verdict::Warn);
    assert_eq!(root_of(&mut play.findings(), Rule::RecallScore), None);
}
