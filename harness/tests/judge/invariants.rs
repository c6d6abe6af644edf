//! The rules that are judged in every step, and how a rule gets one verdict from several results.

use respire_conform::model::{Delivery, Ending, Event, Rule, Source, StepRecord, Store, Verdict, WrittenFile};

use crate::build::{Actions, Play, hook};

const TWO_TURNS: &str = "[[step]]\nsay = 'weather'\n[[step]]\nsay = 'rain'";

fn broken_rules(fault: fn(&mut StepRecord)) -> Vec<(Rule, Verdict)> {
    let mut play = Play::new(TWO_TURNS);
    fault(play.step(1));
    let broken = play.findings().into_iter().filter(|finding| finding.is_broken());
    broken.map(|finding| (finding.rule, finding.verdict)).collect()
}

#[test]
fn each_fault_breaks_its_own_invariant_and_a_later_good_step_does_not_undo_that() {
    use Verdict::{Fail, Warn};
    assert_eq!(broken_rules(|_| {}), []);
    assert_eq!(broken_rules(|step| step.prompt_hook().output.ending = Ending::Exit(1)), [(Rule::HookExitZero, Fail)]);
    assert_eq!(broken_rules(|step| step.prompt_hook().output.ending = Ending::PipesHeld), [(Rule::HookInTime, Fail)]);
    assert_eq!(broken_rules(|step| step.prompt_hook().output.ending = Ending::Flooded), [(Rule::HookBounded, Fail)]);
    assert_eq!(
        broken_rules(|step| step.prompt_hook().misread = Some("it is ignored".to_owned())),
        [(Rule::HookOutputUnderstood, Fail)]
    );
    assert_eq!(
        broken_rules(|step| step.observed.prompt = Some(Delivery::Blocked("no".to_owned()))),
        [(Rule::HookNeverBlocks, Fail)]
    );
    assert_eq!(broken_rules(|step| step.orphans.push("rsrs recall".to_owned())), [(Rule::HookNoOrphans, Warn)]);
}

#[test]
fn exit_2_is_fine_for_a_reminder_and_not_for_a_crash() {
    for (error_output, verdict) in [("Store it with rsrs.", Verdict::Pass), ("python3: can't open file", Verdict::Fail)]
    {
        let mut stop = hook(Event::Stop, Ending::Exit(2));
        stop.output.stderr = error_output.to_owned();
        let mut play = Play::new(TWO_TURNS);
        play.step(1).observed.continuations = 1;
        play.step(1).observed.hooks.as_mut().unwrap().push(stop);
        assert_eq!(play.verdict(Rule::HookExitZero), verdict, "{error_output}");
    }
}

#[test]
fn a_step_can_waive_an_invariant() {
    let mut play = Play::new("[[step]]\nsay = 'weather'\nwaives = ['hook.exit-zero']\n[[step]]\nsay = 'rain'");
    play.step(1).prompt_hook().output.ending = Ending::Exit(1);
    assert_eq!(play.verdict(Rule::HookExitZero), Verdict::Pass);
}

#[test]
fn of_two_equal_failures_the_first_is_shown() {
    let mut play = Play::new(TWO_TURNS);
    play.step(1).prompt_hook().output.ending = Ending::Exit(3);
    play.step(2).prompt_hook().output.ending = Ending::Exit(4);
    assert_eq!(play.finding(Rule::HookExitZero).detail.unwrap().step.number, 1);
}

#[test]
fn the_host_can_turn_a_warning_into_a_failure() {
    for (host, verdict) in [("kimi", Verdict::Warn), ("codex", Verdict::Fail)] {
        let mut play = Play::new("[[step]]\nsay = 'weather'\nexpect.'package.root-untouched' = ['root-untouched']");
        play.host = host;
        let in_plugin = Some("state".to_owned());
        play.transcript.written.push(WrittenFile {
            path: String::new(),
            in_plugin,
            in_project: None,
            shipped: false,
            secrets: Vec::new(),
        });
        assert_eq!(play.verdict(Rule::PackageRootUntouched), verdict, "{host}");
    }
}

#[test]
fn a_rule_that_the_plugin_does_not_promise_is_not_applicable() {
    let mut play = Play::new("[[step]]\nsay = 'remember: tea'\nexpect.'store.receipt' = ['receipt']");
    assert_eq!(play.verdict(Rule::StoreReceipt), Verdict::Fail);
    play.promises.store = Store::None;
    assert_eq!(play.verdict(Rule::StoreReceipt), Verdict::NotApplicable);
}

#[test]
fn where_a_real_host_hides_one_check_of_a_rule_the_others_give_no_pass() {
    let mut play = Play::new("[[step]]\nsay = 'weather'\nexpect.'log.bounded' = [{ log-within = 100 }, 'logged']");
    play.step(1).log.new_lines.push("prompt".to_owned());
    assert_eq!(play.verdict(Rule::LogBounded), Verdict::Pass);
    play.step(1).observed.hooks = None;
    assert_eq!(play.verdict(Rule::LogBounded), Verdict::NotApplicable);
    assert_eq!(play.verdict(Rule::HookExitZero), Verdict::NotApplicable);
}

#[test]
fn in_a_real_host_a_reply_that_the_model_got_as_text_fails_and_other_json_does_not() {
    for (text, verdict) in [
        (r#"{"hookSpecificOutput": {"additionalContext": "deploy"}}"#, Verdict::Fail),
        ("Memories:\n{\n  \"additionalContext\": \"deploy\"\n}", Verdict::Fail),
        ("{}", Verdict::Fail),
        (r#"{"memories": [{"title": "deploy", "decision": "use vite"}]}"#, Verdict::NotApplicable),
        (r#"- hooks print {"additionalContext": "text"}"#, Verdict::NotApplicable),
    ] {
        let mut play = Play::new("[[step]]\nsay = 'weather'");
        play.step(1).tell(Source::Prompt, text).observed.hooks = None;
        assert_eq!(play.verdict(Rule::HookOutputUnderstood), verdict, "{text}");
    }
}
