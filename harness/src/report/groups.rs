//! Findings grouped by root cause, so that each cause is shown once.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Finding, Rule, Run, Verdict};
use crate::text::counted;
use crate::tr;

/// The findings that break one rule for one cause.
pub struct Problem<'a> {
    /// The finding from the simplest scenario that shows the problem.
    pub main_finding: &'a Finding,
    /// The findings for the same problem in other scenarios.
    pub repeats: Vec<&'a Finding>,
    /// The findings for other rules that are broken or untested because of this problem.
    pub consequences: Vec<&'a Finding>,
}

/// Returns the problems of a run. Failures come before warnings, and then those with the most consequences come first.
pub fn problems(run: &Run) -> Vec<Problem<'_>> {
    let key = |finding: &Finding| finding.cause.as_ref().and_then(|cause| cause.key.clone());
    let mut groups: BTreeMap<(Rule, Option<String>), Vec<&Finding>> = BTreeMap::new();
    for finding in run.results.iter().filter(|finding| finding.is_broken() && !is_consequence(run, finding)) {
        groups.entry((finding.rule, key(finding))).or_default().push(finding);
    }
    let complexity = |finding: &&Finding| {
        finding.detail.as_ref().map(|detail| (detail.step.number, detail.step.action.len(), detail.line))
    };
    let mut problems: Vec<Problem> = groups
        .into_values()
        .map(|mut repeats| {
            repeats.sort_by_key(complexity);
            Problem { main_finding: repeats.remove(0), repeats, consequences: Vec::new() }
        })
        .collect();
    for finding in run.results.iter().filter(|finding| is_consequence(run, finding)) {
        let candidates = problems.iter_mut().filter(|problem| Some(problem.main_finding.rule) == finding.caused_by);
        if let Some(problem) =
            candidates.max_by_key(|problem| (key(problem.main_finding) == key(finding), problem.repeats.len()))
        {
            problem.consequences.push(finding);
        }
    }
    problems.sort_by_key(|problem| std::cmp::Reverse((problem.main_finding.verdict, problem.consequences.len())));
    problems
}

/// Returns the findings with this verdict that belong to no problem, grouped by message.
pub fn unexplained(run: &Run, verdict: Verdict) -> Vec<(String, Vec<&Finding>)> {
    let mut groups: Vec<(String, Vec<&Finding>)> = Vec::new();
    for finding in run.results.iter().filter(|finding| finding.verdict == verdict && !is_consequence(run, finding)) {
        // A known failure was reported in full before it entered the baseline, so it is only named here.
        let has_no_reason = verdict == Verdict::Known && finding.reason.is_none();
        let why = if has_no_reason { tr!("listed in the baseline") } else { finding.translated_explanation() };
        match groups
            .iter_mut()
            .find(|(known, group)| *known == why && (!has_no_reason || group[0].rule == finding.rule))
        {
            Some((_, group)) => group.push(finding),
            None => groups.push((why, vec![finding])),
        }
    }
    groups
}

/// Whether the finding is shown as a consequence of another broken rule.
fn is_consequence(run: &Run, finding: &Finding) -> bool {
    let shown = |root: Rule| {
        run.results.iter().any(|other| other.rule == root && other.is_broken() && other.caused_by.is_none())
    };
    finding.verdict != Verdict::Known && finding.caused_by.is_some_and(shown)
}

pub fn rules_of<'a>(findings: impl IntoIterator<Item = &'a &'a Finding>) -> Vec<&'static str> {
    findings.into_iter().map(|finding| finding.rule).collect::<BTreeSet<_>>().into_iter().map(Rule::id).collect()
}

pub fn scenarios_of<'a>(findings: &[&'a Finding]) -> Vec<&'a str> {
    findings.iter().map(|finding| finding.scenario.as_str()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Lists the first `limit` names, and says how many more there are.
pub fn some_of(names: &[&str], limit: usize) -> String {
    if names.len() <= limit {
        return names.join(", ");
    }
    tr!("{names} and {number} more", names = names[..limit].join(", "), number = names.len() - limit)
}

impl Problem<'_> {
    /// Describes the effects of this problem on other rules. Each sentence continues "it also".
    pub fn consequence_sentences(&self) -> Vec<String> {
        let (broken, untested): (Vec<&Finding>, Vec<&Finding>) =
            self.consequences.iter().partition(|finding| finding.is_broken());
        let mut sentences = Vec::new();
        if !broken.is_empty() {
            sentences.push(tr!("breaks {rules} too", rules = rules_of(&broken).join(", ")));
        }
        if !untested.is_empty() {
            let rules = rules_of(&untested);
            let amount = counted(rules.len(), "rule");
            sentences.push(tr!("leaves {amount} undetermined: {rules}", amount = amount, rules = some_of(&rules, 4)));
        }
        sentences
    }
}
