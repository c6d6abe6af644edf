//! The findings that need no play: those on the plugin's files, and those of scenarios that cannot be played.

use std::collections::BTreeSet;

use super::config_search::CONFIG_SEARCH_SCENARIO;
use super::{Options, PluginUnderTest, RunEnv};
use crate::host::Assume;
use crate::judge::reconcile;
use crate::lint::judge_package;
use crate::model::{Cause, Finding, PACKAGE_RULES, PACKAGE_SCENARIO, Rule, Verdict};
use crate::play::real::unplayable;
use crate::scenario::ScenarioFile;

pub fn package_findings(under_test: &PluginUnderTest, options: &Options) -> Vec<Finding> {
    let under = |assumption| {
        let criteria = under_test.criteria(assumption, options.seed);
        let Some(why) = &under_test.loading(assumption).refusal else {
            return judge_package(&criteria, &under_test.folder);
        };
        let cause = Some(Cause { text: Rule::PackageLoads.how_to_fix().to_owned(), key: None });
        let refused = Finding {
            cause,
            ..criteria.finding(
                PACKAGE_SCENARIO,
                Rule::PackageLoads,
                Verdict::Fail,
                format!("the host refuses the plugin: {why}"),
            )
        };
        [refused]
            .into_iter()
            .chain(PACKAGE_RULES[1..].iter().map(|rule| criteria.unloaded(PACKAGE_SCENARIO, *rule)))
            .collect()
    };
    let mut findings = reconcile(under(Assume::Worst), under(Assume::Best), &under_test.unknowns);
    // A refused plugin fails whatever was selected, since nothing else can be tested.
    let refusal = |finding: &Finding| {
        finding.rule == Rule::PackageLoads
            && finding.is_broken()
            && !options.selection.skips(PACKAGE_SCENARIO, finding.rule)
    };
    findings.retain(|finding| options.selection.includes(PACKAGE_SCENARIO, finding.rule) || refusal(finding));
    if options.selection.includes(CONFIG_SEARCH_SCENARIO, Rule::ConfigKeys) {
        findings.extend(under_test.config_finding(options.seed));
    }
    findings
}

/// The findings of a scenario that is not to be played; `None` if it is.
pub fn findings_in_place_of(
    under_test: &PluginUnderTest,
    file: &ScenarioFile,
    run_env: &RunEnv,
    options: &Options,
) -> Option<Vec<Finding>> {
    let criteria = under_test.criteria(Assume::Best, options.seed);
    let (own, chosen) = (file.scenario.rules(), |rule: &Rule| options.selection.includes(&file.id, *rule));
    let not_live = unplayable(under_test.host, &under_test.mode, &file.scenario);
    let unmet = |rule: &Rule| criteria.unmet(&file.needs()).or_else(|| criteria.unmet(rule.needs()));
    let inapplicable = |rule: &Rule| unmet(rule).or(not_live.map(str::to_owned));
    let applies = own.iter().any(|rule| unmet(rule).is_none());
    let has_turns = file.scenario.steps().any(|step| step.mcp.is_none() && step.tools.is_none());
    let invariants = Rule::INVARIANTS.into_iter().filter(|_| has_turns && (applies || own.is_empty()));
    let rules: BTreeSet<Rule> = own.iter().copied().chain(invariants).filter(chosen).collect();
    let danger = run_env.danger_of(&file.scenario).or_else(|| under_test.danger.clone());
    let unplayed = |rule: &Rule| match (inapplicable(rule), &danger) {
        (Some(why), _) => Some(criteria.finding(&file.id, *rule, Verdict::NotApplicable, why)),
        _ if under_test.loading(Assume::Best).refusal.is_some() => Some(criteria.unloaded(&file.id, *rule)),
        (None, danger) => danger.as_ref().map(|why| criteria.finding(&file.id, *rule, Verdict::Undetermined, why)),
    };
    rules.iter().map(unplayed).collect()
}
