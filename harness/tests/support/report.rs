//! The JSON report of a run, and the questions that tests ask about it.

use std::fmt;

use assert_cmd::Command;
use respire_conform::model::{Finding, Run, Verdict};

/// The exit code and the report of one run. Its `Display` lists the findings, for the message of a failed test.
pub struct Report {
    pub code: i32,
    pub run: Run,
}

/// Runs the command with `--format json`, and reads the report.
pub fn report(command: &mut Command) -> Report {
    let output = command.args(["--format", "json"]).output().unwrap();
    let run = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|cause| panic!("no report ({cause}): {}", String::from_utf8_lossy(&output.stderr)));
    Report { code: output.status.code().unwrap(), run }
}

impl Report {
    /// The rule's verdict in each scenario that judged it.
    pub fn verdicts(&self, rule: &str) -> Vec<Verdict> {
        self.run.results.iter().filter(|finding| finding.rule.id() == rule).map(|finding| finding.verdict).collect()
    }

    /// The rule's first finding.
    #[track_caller]
    pub fn finding(&self, rule: &str) -> &Finding {
        let Some(finding) = self.run.results.iter().find(|finding| finding.rule.id() == rule) else {
            panic!("no finding for {rule}\n{self}");
        };
        finding
    }

    pub fn finding_in(&self, scenario: &str, rule: &str) -> Option<&Finding> {
        self.run.results.iter().find(|finding| finding.scenario == scenario && finding.rule.id() == rule)
    }

    pub fn first_failure(&self) -> Option<&Finding> {
        self.run.results.iter().find(|finding| finding.verdict == Verdict::Fail)
    }

    /// Checks the exit code, and that the rule has one finding, with this verdict.
    #[track_caller]
    pub fn assert_result(&self, code: i32, rule: &str, verdict: Verdict) {
        assert_eq!(self.verdicts(rule), [verdict], "{rule}\n{self}");
        assert_eq!(self.code, code, "{self}");
    }

    /// Checks that the run succeeded, that no finding is an alarm, and that each of `rules` was seen to pass.
    #[track_caller]
    pub fn assert_passes(&self, rules: &[&str]) {
        let is_alarm = |finding: &&Finding| !matches!(finding.verdict, Verdict::Pass | Verdict::NotApplicable);
        let alarms: Vec<String> = self.run.results.iter().filter(is_alarm).map(describe).collect();
        assert!(alarms.is_empty(), "on {}:\n{}", self.run.host, alarms.join("\n"));
        assert_eq!(self.code, 0, "{self}");
        for rule in rules {
            assert!(self.verdicts(rule).contains(&Verdict::Pass), "{rule} never passed\n{self}");
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "exit code {} on {}", self.code, self.run.host)?;
        for finding in &self.run.results {
            writeln!(f, "{}", describe(finding))?;
        }
        Ok(())
    }
}

fn describe(finding: &Finding) -> String {
    format!("{:?} {} in {}: {}", finding.verdict, finding.rule, finding.scenario, finding.message)
}
