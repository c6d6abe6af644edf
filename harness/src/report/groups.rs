//! Findings grouped by root cause, so that each is shown once.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Finding, Rule, Run, Verdict};
use crate::text::count;

/// One broken rule and one cause.
pub struct Problem<'a> {
    /// The simplest scenario that shows it.
    pub lead: &'a Finding,
    /// The same in other scenarios.
    pub repeats: Vec<&'a Finding>,
    /// Other rules that are broken or untested because of it.
    pub consequences: Vec<&'a Finding>,
}

/// Failures before warnings; among them, those with the most consequences first.
pub fn problems(run: &Run) -> Vec<Problem<'_>> {
    let key = |finding: &Finding| finding.cause.as_ref().and_then(|cause| cause.key.clone());
    let mut groups: BTreeMap<(Rule, Option<String>), Vec<&Finding>> = BTreeMap::new();
    for finding in run.results.iter().filter(|finding| finding.is_broken() && !has_root(run, finding)) {
        groups.entry((finding.rule, key(finding))).or_default().push(finding);
    }
    let simplicity = |finding: &&Finding| {
        finding.detail.as_ref().map(|detail| (detail.step.number, detail.step.action.len(), detail.line))
    };
    let mut problems: Vec<Problem> = groups
        .into_values()
        .map(|mut repeats| {
            repeats.sort_by_key(simplicity);
            Problem { lead: repeats.remove(0), repeats, consequences: Vec::new() }
        })
        .collect();
    for finding in run.results.iter().filter(|finding| has_root(run, finding)) {
        let candidates = problems.iter_mut().filter(|problem| Some(problem.lead.rule) == finding.caused_by);
        if let Some(problem) =
            candidates.max_by_key(|problem| (key(problem.lead) == key(finding), problem.repeats.len()))
        {
            problem.consequences.push(finding);
        }
    }
    problems.sort_by_key(|problem| std::cmp::Reverse((problem.lead.verdict, problem.consequences.len())));
    problems
}

/// The findings with this verdict that no problem explains, by message.
pub fn unexplained(run: &Run, verdict: Verdict) -> Vec<(String, Vec<&Finding>)> {
    let mut groups: Vec<(String, Vec<&Finding>)> = Vec::new();
    for finding in run.results.iter().filter(|finding| finding.verdict == verdict && !has_root(run, finding)) {
        // A known failure has had its full report; here it is only named.
        let unreasoned = verdict == Verdict::Known && finding.reason.is_none();
        let why = if unreasoned { "listed in the baseline" } else { finding.explanation() };
        match groups.iter_mut().find(|(known, group)| known == why && (!unreasoned || group[0].rule == finding.rule)) {
            Some((_, group)) => group.push(finding),
            None => groups.push((why.to_owned(), vec![finding])),
        }
    }
    groups
}

fn has_root(run: &Run, finding: &Finding) -> bool {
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

/// The first few of `names`, and how many more there are.
pub fn some_of(names: &[&str], most: usize) -> String {
    let more = names.len().checked_sub(most).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
    names[..names.len().min(most)].join(", ") + &more.unwrap_or_default()
}

impl Problem<'_> {
    /// What else this problem accounts for, a sentence each.
    pub fn knock_on(&self) -> Vec<String> {
        let (broken, untested): (Vec<&Finding>, Vec<&Finding>) =
            self.consequences.iter().partition(|finding| finding.is_broken());
        let (broken, untested) = (rules_of(&broken), rules_of(&untested));
        let broken = (!broken.is_empty()).then(|| format!("breaks {} too", broken.join(", ")));
        let untested = (!untested.is_empty())
            .then(|| format!("leaves {} undetermined: {}", count(untested.len(), "rule"), some_of(&untested, 4)));
        broken.into_iter().chain(untested).collect()
    }
}
