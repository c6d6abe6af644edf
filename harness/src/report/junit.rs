//! The JUnit XML report, with a suite for each plugin and a case for each finding. A finding that fails the run is also
//! a failure or an error here.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::terminal;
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
    suite.add_test_cases(run.results.iter().map(|finding| case(run, finding)));
    for entry in &run.stale {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(inert(&entry.message));
        let mut case = TestCase::new(inert(&format!("{} in {}", entry.rule, entry.scenario)), status);
        case.set_classname("baseline");
        suite.add_test_case(case);
    }
    suite
}

fn case(run: &Run, finding: &Finding) -> TestCase {
    let mut status = match (finding.verdict, finding.level) {
        (Verdict::Fail, _) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        (Verdict::Warn, _) if run.strict => TestCaseStatus::non_success(NonSuccessKind::Failure),
        (Verdict::Error, _) | (Verdict::Undetermined, Level::Must) => {
            TestCaseStatus::non_success(NonSuccessKind::Error)
        }
        (Verdict::Pass, _) => TestCaseStatus::success(),
        // JUnit has no status for a warning, and a warning must not look like a pass.
        _ => TestCaseStatus::skipped(),
    };
    status
        .set_message(inert(&format!("{}: {}", name_of(finding.verdict), finding.explanation())))
        .set_type(name_of(finding.verdict));
    if finding.is_broken() {
        status.set_description(terminal::plain_failure(run, finding));
    }
    let mut case = TestCase::new(inert(&finding.scenario), status);
    case.set_classname(finding.rule.id());
    case
}
