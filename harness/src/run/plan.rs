//! The findings that need no play: those on the plugin's files, and those of scenarios that cannot be played.

use std::collections::BTreeSet;

use super::{Options, PluginUnderTest, RunEnv};
use crate::host::Assume;
use crate::judge::{Criteria, reconcile};
use crate::lint::{judge_package, judge_windows};
use crate::model::{Finding, PACKAGE_RULES, PACKAGE_SCENARIO, PLATFORM_SCENARIO, PREDICTED_RULES, Rule, Verdict};
use crate::play::real::unplayable;
use crate::scenario::ScenarioFile;

/// Returns the findings on the plugin's files, and the finding of the search for its config places.
pub fn package_findings(under_test: &PluginUnderTest, options: &Options) -> Vec<Finding> {
    let worst_case = judge_files(under_test, Assume::Worst, options.seed);
    let best_case = judge_files(under_test, Assume::Best, options.seed);
    let mut findings = reconcile(worst_case, best_case, &under_test.unknowns);
    findings.extend(under_test.config_finding(options.seed));
    findings.retain(|finding| options.selection.reports(finding));
    findings
}

fn judge_files(under_test: &PluginUnderTest, assumption: Assume, seed: u64) -> Vec<Finding> {
    let criteria = under_test.criteria(assumption, seed);
    let Some(why) = &under_test.loading(assumption).refusal else {
        return [judge_package(&criteria, &under_test.folder), judge_windows(&criteria, &under_test.folder)].concat();
    };
    let mut findings = vec![criteria.refused(PACKAGE_SCENARIO, why, Rule::PackageLoads.how_to_fix())];
    for rule in PACKAGE_RULES.into_iter().filter(|rule| *rule != Rule::PackageLoads) {
        findings.push(criteria.unloaded(PACKAGE_SCENARIO, rule));
    }
    for rule in PREDICTED_RULES {
        findings.push(match criteria.unmet(rule.needs()) {
            Some(why) => criteria.finding(PLATFORM_SCENARIO, rule, Verdict::NotApplicable, why),
            None => criteria.unloaded(PLATFORM_SCENARIO, rule),
        });
    }
    findings
}

/// Returns the findings of a scenario that is not to be played, or `None` if it is to be played.
pub fn findings_in_place_of(
    under_test: &PluginUnderTest,
    file: &ScenarioFile,
    run_env: &RunEnv,
    options: &Options,
) -> Option<Vec<Finding>> {
    let criteria = under_test.criteria(Assume::Best, options.seed);
    let unmet_by_scenario = criteria.unmet(&file.needs());
    let unplayable_live = unplayable(under_test.host, &under_test.mode, &file.scenario).map(str::to_owned);
    let danger = run_env.danger_of(&file.scenario).or_else(|| under_test.danger.clone());

    let mut findings = Vec::new();
    for rule in rules_of(file, &criteria) {
        if !options.selection.includes(&file.id, rule) {
            continue;
        }
        let not_applicable = unmet_by_scenario.clone().or(criteria.unmet(rule.needs())).or(unplayable_live.clone());
        if let Some(why) = not_applicable {
            findings.push(criteria.finding(&file.id, rule, Verdict::NotApplicable, why));
        } else if under_test.loading(Assume::Best).refusal.is_some() {
            findings.push(criteria.unloaded(&file.id, rule));
        } else if let Some(why) = &danger {
            findings.push(criteria.finding(&file.id, rule, Verdict::Undetermined, why));
        } else {
            return None;
        }
    }
    Some(findings)
}

/// Returns the rules that a scenario judges. The invariants count only if there is a reason to play a turn of it.
fn rules_of(file: &ScenarioFile, criteria: &Criteria) -> BTreeSet<Rule> {
    let mut rules = file.scenario.rules();
    let applies = criteria.unmet(&file.needs()).is_none() && rules.iter().any(|rule| criteria.applies(*rule));
    let has_turns = file.scenario.steps().any(|step| step.mcp.is_none() && step.tools.is_none());
    if has_turns && (applies || rules.is_empty()) {
        rules.extend(Rule::INVARIANTS);
    }
    rules
}
