//! The findings that need no play: those on the plugin's files, and those of scenarios that cannot be played.

use std::collections::BTreeSet;

use super::subject::config_search::CONFIG_SEARCH_SCENARIO;
use super::{Options, Subject, Workplace};
use crate::host::Reading;
use crate::judge::{Cause, Finding, PACKAGE_RULES, PACKAGE_SCENARIO, Rule, Verdict, judge_package, reconcile};
use crate::play::live::unplayable;
use crate::scenario::ScenarioFile;

pub fn package_findings(subject: &Subject, options: &Options) -> Vec<Finding> {
    let under = |reading| {
        let standard = subject.standard(reading, options.seed);
        let Some(why) = &subject.loading(reading).refusal else { return judge_package(&standard, &subject.folder) };
        let cause = Some(Cause { text: Rule::PackageLoads.how_to_fix().to_owned(), key: None });
        let refused = Finding {
            cause,
            ..standard.finding(
                PACKAGE_SCENARIO,
                Rule::PackageLoads,
                Verdict::Fail,
                format!("the host refuses the plugin: {why}"),
            )
        };
        [refused]
            .into_iter()
            .chain(PACKAGE_RULES[1..].iter().map(|rule| standard.unloaded(PACKAGE_SCENARIO, *rule)))
            .collect()
    };
    let mut findings = reconcile(under(Reading::Harsh), under(Reading::Kind), &subject.doubts);
    // A refused plugin fails whatever was selected, since nothing else can be tested.
    let refusal = |finding: &Finding| {
        finding.rule == Rule::PackageLoads
            && finding.is_broken()
            && !options.selection.skips(PACKAGE_SCENARIO, finding.rule)
    };
    findings.retain(|finding| options.selection.includes(PACKAGE_SCENARIO, finding.rule) || refusal(finding));
    if options.selection.includes(CONFIG_SEARCH_SCENARIO, Rule::ConfigKeys) {
        findings.extend(subject.config_finding(options.seed));
    }
    findings
}

/// The findings of a scenario that is not to be played; `None` if it is.
pub fn findings_in_place_of(
    subject: &Subject,
    file: &ScenarioFile,
    workplace: &Workplace,
    options: &Options,
) -> Option<Vec<Finding>> {
    let standard = subject.standard(Reading::Kind, options.seed);
    let (own, chosen) = (file.scenario.rules(), |rule: &Rule| options.selection.includes(&file.id, *rule));
    let not_live = subject.live.as_ref().and(subject.host.live()).and_then(|host| unplayable(host, &file.scenario));
    let locks_out = subject.host.real_only().is_some() && file.scenario.steps().any(|step| step.read_only_home);
    let not_live = not_live.or(locks_out.then_some("a real host needs to write under HOME itself"));
    let unmet = |rule: &Rule| standard.unmet(&file.needs()).or_else(|| standard.unmet(rule.needs()));
    let inapplicable = |rule: &Rule| unmet(rule).or(not_live.map(str::to_owned));
    let applies = own.iter().any(|rule| unmet(rule).is_none());
    let has_turns = file.scenario.steps().any(|step| step.mcp.is_none() && step.tools.is_none());
    let invariants = Rule::INVARIANTS.into_iter().filter(|_| has_turns && (applies || own.is_empty()));
    let rules: BTreeSet<Rule> = own.iter().copied().chain(invariants).filter(chosen).collect();
    let danger = workplace.danger_of(&file.scenario).or_else(|| subject.danger.clone());
    let unplayed = |rule: &Rule| match (inapplicable(rule), &danger) {
        (Some(why), _) => Some(standard.finding(&file.id, *rule, Verdict::NotApplicable, why)),
        _ if subject.loading(Reading::Kind).refusal.is_some() => Some(standard.unloaded(&file.id, *rule)),
        (None, danger) => danger.as_ref().map(|why| standard.finding(&file.id, *rule, Verdict::Undetermined, why)),
    };
    rules.iter().map(unplayed).collect()
}
