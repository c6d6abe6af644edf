//! The HTML report. It is one page without scripts or external files. The template escapes all text.

use std::collections::BTreeMap;

use askama::Template;

use super::evidence::{describe_promises, model_view};
use super::groups::{self, Problem};
use super::next_step;
use super::timeline::Timeline;
use crate::model::{Finding, Rule, Run, ScenarioRun, StepView, Verdict};
use crate::text::{Language, inert, name_of, translate};
use crate::tr;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Report<'a> {
    runs: Vec<RunView<'a>>,
}

struct RunView<'a> {
    run: &'a Run,
    verdicts: BTreeMap<Rule, Verdict>,
    problems: Vec<Problem<'a>>,
    /// The scenarios, with the most severe verdict first.
    scenarios: Vec<ScenarioView<'a>>,
}

struct ScenarioView<'a> {
    scenario: &'a ScenarioRun,
    verdict: Verdict,
    findings: Vec<&'a Finding>,
}

pub fn render(runs: &[Run]) -> String {
    inert(&Report { runs: runs.iter().map(RunView::new).collect() }.to_string())
}

impl Report<'_> {
    /// Returns the rows of the table of rules by plugin, which are the rules that apply to at least one plugin.
    fn rules(&self) -> Vec<Rule> {
        let applies = |rule: &Rule| self.runs.iter().any(|view| view.verdict_of(rule) != Verdict::NotApplicable);
        Rule::ALL.iter().copied().filter(applies).collect()
    }
}

impl<'a> RunView<'a> {
    fn new(run: &'a Run) -> Self {
        let view = |scenario: &'a ScenarioRun| {
            let findings: Vec<&Finding> =
                run.results.iter().filter(|finding| finding.scenario == scenario.id).collect();
            ScenarioView {
                verdict: findings.iter().map(|finding| finding.verdict).max().unwrap_or(Verdict::NotApplicable),
                scenario,
                findings,
            }
        };
        let mut scenarios: Vec<ScenarioView> = run.scenarios.iter().map(view).collect();
        scenarios.sort_by_key(|view| std::cmp::Reverse(view.verdict));
        Self { run, verdicts: run.verdicts(), problems: groups::problems(run), scenarios }
    }

    fn verdict_of(&self, rule: &Rule) -> Verdict {
        self.verdicts.get(rule).copied().unwrap_or(Verdict::NotApplicable)
    }

    fn rules_by_verdict(&self) -> Vec<(Verdict, Vec<Rule>)> {
        let mut groups: BTreeMap<Verdict, Vec<Rule>> = BTreeMap::new();
        for (rule, verdict) in &self.verdicts {
            groups.entry(*verdict).or_default().push(*rule);
        }
        groups.into_iter().rev().collect()
    }

    /// Returns the verdict, the rules, the reason and the next step for each group of findings that belongs to no problem.
    fn open_questions(&self) -> Vec<(Verdict, String, String, Option<String>)> {
        let mut rows = Vec::new();
        for verdict in [Verdict::Error, Verdict::Undetermined, Verdict::Known] {
            for (reason, findings) in groups::unexplained(self.run, verdict) {
                rows.push((
                    verdict,
                    groups::some_of(&groups::rules_of(&findings), 4),
                    reason,
                    next_step::for_finding(findings[0]),
                ));
            }
        }
        rows
    }

    /// Returns the number that links to a scenario. Links use numbers so that no id needs escaping in a URL.
    fn anchor(&self, scenario: &str) -> Option<usize> {
        self.scenarios.iter().position(|view| view.scenario.id == scenario)
    }
}

fn whole_view(step: &StepView) -> String {
    model_view(step, None)
}
