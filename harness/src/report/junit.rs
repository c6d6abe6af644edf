//! The JUnit XML report, with a suite for each plugin and a case for each finding. A root cause that fails the run is
//! one failure or error here, and the findings that follow from it are skipped.

use std::ptr;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::groups::{self, Problem};
use super::{next_step, terminal};
use crate::model::{Finding, Level, Run, Verdict};
use crate::text::{inert, name_of};

pub fn render(runs: &[Run]) -> String {
    let mut report = Report::new("respire-conform");
    report.add_test_suites(runs.iter().map(suite));
    report.to_string().unwrap_or_default()
}

fn suite(run: &Run) -> TestSuite {
    let mut suite = TestSuite::new(inert(&format!("{} on {}", run.plugin, run.host)));
    suite.set_time(Duration::from_secs_f64(run.seconds));
    suite
        .add_property(("seed", run.seed.to_string().as_str()))
        .add_property(("host known from", run.host_known_from().as_str()));
    let problems = groups::problems(run);
    let followers = followers(run, &problems);
    for finding in &run.results {
        let mut status = match followers.iter().find(|(follower, _)| ptr::eq(*follower, finding)) {
            Some((_, root)) => follower_status(finding, root),
            None => own_status(run, finding, &problems),
        };
        status.set_type(name_of(finding.verdict));
        let mut case = TestCase::new(inert(&finding.scenario), status);
        case.set_classname(finding.rule.id());
        suite.add_test_case(case);
    }
    for entry in &run.stale {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(inert(&entry.message));
        let mut case = TestCase::new(inert(&format!("{} in {}", entry.rule, entry.scenario)), status);
        case.set_classname("baseline");
        suite.add_test_case(case);
    }
    suite
}

/// Returns each finding that only repeats or follows from another, with that other finding.
///
/// The other finding always fails the run itself, so that a failed run never looks green.
fn followers<'a>(run: &'a Run, problems: &[Problem<'a>]) -> Vec<(&'a Finding, &'a Finding)> {
    let mut pairs = Vec::new();
    for problem in problems {
        let root = problem.main_finding;
        let has_key = root.cause.as_ref().is_some_and(|cause| cause.key.is_some());
        let repeats = problem.repeats.iter().filter(|repeat| has_key || repeat.message == root.message);
        if failure_kind(run, root).is_some() {
            pairs.extend(repeats.chain(&problem.consequences).map(|follower| (*follower, root)));
        }
    }
    for verdict in [Verdict::Error, Verdict::Undetermined] {
        for (_, findings) in groups::unexplained(run, verdict) {
            let mut errors = findings.into_iter().filter(|finding| failure_kind(run, finding).is_some());
            if let Some(root) = errors.next() {
                pairs.extend(errors.map(|follower| (follower, root)));
            }
        }
    }
    pairs
}

/// Returns how the finding fails the run, if it does.
fn failure_kind(run: &Run, finding: &Finding) -> Option<NonSuccessKind> {
    match (finding.verdict, finding.level) {
        (Verdict::Fail, _) => Some(NonSuccessKind::Failure),
        (Verdict::Warn, _) if run.strict => Some(NonSuccessKind::Failure),
        (Verdict::Error, _) | (Verdict::Undetermined, Level::Must) => Some(NonSuccessKind::Error),
        _ => None,
    }
}

fn own_status(run: &Run, finding: &Finding, problems: &[Problem]) -> TestCaseStatus {
    let mut status = match failure_kind(run, finding) {
        Some(kind) => TestCaseStatus::non_success(kind),
        None if finding.verdict == Verdict::Pass => TestCaseStatus::success(),
        // JUnit has no status for a warning, and a warning must not look like a pass.
        None => TestCaseStatus::skipped(),
    };
    status.set_message(inert(&format!("{}: {}", name_of(finding.verdict), finding.explanation())));
    if let Some(problem) = problems.iter().find(|problem| ptr::eq(problem.main_finding, finding)) {
        status.set_description(terminal::plain_problem(run, problem));
    } else if finding.is_broken() {
        status.set_description(terminal::plain_failure(run, finding));
    } else if let Some(next_step) = next_step::for_finding(finding) {
        status.set_description(inert(&format!("Next step: {next_step}")));
    }
    status
}

fn follower_status(finding: &Finding, root: &Finding) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    let verdict = name_of(finding.verdict);
    status.set_message(inert(&format!("{verdict}, with the same cause as {} in {}", root.rule, root.scenario)));
    status.set_description(inert(finding.explanation()));
    status
}
