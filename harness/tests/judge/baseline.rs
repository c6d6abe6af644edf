//! What a baseline accepts, and the conclusion of a run.

use respire_conform::host;
use respire_conform::model::Conclusion::{Conformant, NoVerdict, NotConformant};
use respire_conform::model::Rule::{PackageLoads, RecallNomem, RecallReachesModel, RecallScore};
use respire_conform::model::Verdict::{Error, Fail, Known, NotApplicable, Pass, Undetermined, Warn};
use respire_conform::model::{Conclusion, Finding, Mode, PACKAGE_SCENARIO, Verdict};
use respire_conform::plugin::Settings;
use respire_conform::run::{Baseline, Results, Selection};
use respire_conform::text::TomlFile;

use crate::build::finding;

const KNOWN_RECALL: &str = "[[baseline]]\nrule = 'recall.reaches-model'\nscenario = 'a'\n";

/// Applies the baseline in `text` to a run on Kimi, and returns the verdicts and the conclusion.
fn applied(text: &str, findings: Vec<Finding>) -> (Vec<Verdict>, Conclusion) {
    let file = TomlFile { name: "respire-conform.toml".to_owned(), text: text.to_owned() };
    let settings = Settings::parse(&file, &host::ids()).unwrap();
    let selection = Selection::default();
    let baseline =
        Baseline { settings: &settings, file: &file, host: "kimi", mode: &Mode::Emulated, selection: &selection };
    let mut results = Results { findings, ..Results::default() };
    let stale = baseline.apply_to(&mut results);
    let findings = results.findings;
    (findings.iter().map(|finding| finding.verdict).collect(), Conclusion::of(&findings, &stale, false))
}

fn untested_without_recall() -> Finding {
    Finding { caused_by: Some(RecallReachesModel), ..finding("b", RecallNomem, Undetermined) }
}

#[test]
fn an_entry_accepts_only_its_own_rule_scenario_and_host() {
    let failure = |scenario| finding(scenario, RecallReachesModel, Fail);
    assert_eq!(applied(KNOWN_RECALL, vec![failure("a")]), (vec![Known], Conformant));
    assert_eq!(applied(KNOWN_RECALL, vec![failure("a"), failure("b")]), (vec![Known, Fail], NotConformant));
    assert_eq!(applied(&format!("{KNOWN_RECALL}host = 'codex'"), vec![failure("a")]), (vec![Fail], NotConformant));
}

#[test]
fn an_entry_that_no_longer_fails_fails_the_run() {
    for verdict in [Pass, NotApplicable] {
        assert_eq!(applied(KNOWN_RECALL, vec![finding("a", RecallReachesModel, verdict)]).1, NotConformant);
    }
    assert_eq!(applied(KNOWN_RECALL, vec![finding("b", RecallNomem, Pass)]).1, NotConformant);
}

#[test]
fn a_known_failure_excuses_what_depends_on_it_only_if_its_rule_passes_nowhere() {
    let mut findings = vec![finding("a", RecallReachesModel, Fail), untested_without_recall()];
    assert_eq!(applied(KNOWN_RECALL, findings.clone()), (vec![Known, Known], Conformant));
    findings.push(finding("c", RecallReachesModel, Pass));
    assert_eq!(applied(KNOWN_RECALL, findings), (vec![Known, Undetermined, Pass], NoVerdict));
}

#[test]
fn accepting_an_undetermined_rule_does_not_accept_its_failure() {
    let accept = "[[accept_undetermined]]\nrule = 'recall.nomem'\nreason = 'not testable here'";
    assert_eq!(applied(accept, vec![untested_without_recall()]), (vec![Known], Conformant));
    assert_eq!(applied(accept, vec![finding("b", RecallNomem, Fail)]), (vec![Fail], NotConformant));
}

#[test]
fn no_baseline_makes_a_plugin_pass_that_does_not_load() {
    let entry = format!("[[baseline]]\nrule = 'package.loads'\nscenario = '{PACKAGE_SCENARIO}'");
    assert_eq!(applied(&entry, vec![finding(PACKAGE_SCENARIO, PackageLoads, Fail)]).1, NoVerdict);
}

#[test]
fn the_conclusion_follows_the_most_severe_finding() {
    let beside_a_pass = |rule, verdict, strict| {
        Conclusion::of(&[finding("a", RecallNomem, Pass), finding("b", rule, verdict)], &[], strict)
    };
    assert_eq!(beside_a_pass(RecallScore, Warn, false), Conformant);
    assert_eq!(beside_a_pass(RecallScore, Warn, true), NotConformant);
    assert_eq!(beside_a_pass(RecallScore, Undetermined, false), Conformant);
    assert_eq!(beside_a_pass(RecallNomem, Undetermined, false), NoVerdict);
    assert_eq!(beside_a_pass(RecallNomem, Error, false), NoVerdict);
    assert_eq!(beside_a_pass(RecallNomem, Fail, false), NotConformant);
    assert_eq!(Conclusion::of(&[finding("a", RecallNomem, NotApplicable)], &[], false), NoVerdict);
}
