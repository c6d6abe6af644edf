//! A check that a plugin can pass by doing nothing must not pass when the plugin does nothing.

use respire_conform::model::{Ending, Operation, Rule, Source, Verdict};

use crate::build::{Actions, Play, deploy};

const NOMEM: &str = "[[step]]\nsay = 'deploy pipeline'\ncontrol = { recalled = ['deploy'] }\n\
                     [[step]]\nsay = '/nomem deploy pipeline'\nexpect.'recall.nomem' = ['no-recall']";

#[test]
fn silence_passes_after_a_control_that_worked() {
    let mut play = Play::new(NOMEM);
    play.step(1).recall_deploy();
    assert_eq!(play.verdict(Rule::RecallNomem), Verdict::Pass);
}

#[test]
fn silence_is_undetermined_after_a_failed_control_and_names_the_controls_rule() {
    let finding = Play::new(NOMEM).finding(Rule::RecallNomem);
    assert_eq!(finding.verdict, Verdict::Undetermined);
    assert_eq!(finding.caused_by, Some(Rule::RecallReachesModel));
}

#[test]
fn a_wrong_act_fails_even_after_a_failed_control() {
    let mut play = Play::new(NOMEM);
    play.step(2).call(Operation::Recall, "deploy pipeline");
    assert_eq!(play.verdict(Rule::RecallNomem), Verdict::Fail);
}

#[test]
fn a_pass_with_evidence_counts_even_after_a_failed_control() {
    let mut play = Play::new(
        "[[step]]\nsay = 'deploy pipeline'\ncontrol = { recalled = ['deploy'] }\n\
         [[step]]\nsay = 'deploy pipeline'\nexpect.'recall.sentences' = [{ shown = ['deploy'] }]",
    );
    assert_eq!(play.verdict(Rule::RecallSentences), Verdict::Undetermined);
    play.step(2).tell(Source::Prompt, &deploy().title);
    assert_eq!(play.verdict(Rule::RecallSentences), Verdict::Pass);
}

#[test]
fn a_failed_control_leaves_the_checks_of_other_features_alone() {
    let play = Play::new(
        "[[step]]\nsay = 'weather'\ncontrol = 'logged'\n\
         [[step]]\nsay = '/nomem weather'\nexpect.'recall.nomem' = ['no-recall']\nexpect.'log.bounded' = ['not-logged']",
    );
    assert_eq!(play.verdict(Rule::RecallNomem), Verdict::Pass);
    assert_eq!(play.verdict(Rule::LogBounded), Verdict::Undetermined);
}

#[test]
fn a_plugin_that_does_nothing_passes_nothing() {
    let mut play = Play::new("[[step]]\nsay = '/nomem weather'\nexpect.'recall.nomem' = ['no-recall']");
    play.step(1).calls.clear();
    let verdicts: Vec<Verdict> = play.findings().iter().map(|finding| finding.verdict).collect();
    assert_eq!(verdicts, [Verdict::Undetermined; 7]);
}

#[test]
fn a_fault_that_never_took_effect_gives_no_pass() {
    let mut play = Play::new(
        "[[step]]\nsay = 'weather'\nfaults = [{ on = 'recall', kind = 'junk' }]\nexpect.'recall.degrades' = ['no-debris']",
    );
    assert_eq!(play.verdict(Rule::RecallDegrades), Verdict::NotApplicable);
    play.step(1).call(Operation::Recall, "weather").fault = Some("junk".to_owned());
    assert_eq!(play.verdict(Rule::RecallDegrades), Verdict::Pass);
}

#[test]
fn the_rules_of_steps_that_were_never_played_are_undetermined() {
    let mut play = Play::new(NOMEM);
    play.step(1).recall_deploy().prompt_hook().output.ending = Ending::Flooded;
    play.transcript.steps.truncate(1);
    play.transcript.cut_short = Some("a hook that printed without end".to_owned());
    let finding = play.finding(Rule::RecallNomem);
    assert_eq!(finding.verdict, Verdict::Undetermined);
    assert_eq!(finding.caused_by, Some(Rule::HookBounded));
}
