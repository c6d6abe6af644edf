//! `explain`: why a rule matters, how it is judged and how to fix a failure, or what a scenario does.

use std::collections::BTreeSet;

use super::error::{CliError, Exit};
use super::output;
use crate::host;
use crate::model::{Example, PACKAGE_RULES, PACKAGE_SCENARIO, PLATFORM_SCENARIO, PREDICTED_RULES, Rule};
use crate::report::Page;
use crate::scenario::{self, Check, ScenarioFile};
use crate::text::{suggestion, translate};
use crate::tr;

pub fn explain(id: &str) -> Result<Exit, CliError> {
    let files = scenario::built_in()?;
    let page = if let Some(rule) = Rule::by_id(id) {
        rule_page(rule, &files)
    } else if let Some(file) = files.iter().find(|file| file.id == id) {
        scenario_page(file)
    } else if id == PACKAGE_SCENARIO {
        files_page(id, &PACKAGE_RULES)
    } else if id == PLATFORM_SCENARIO {
        files_page(id, &PREDICTED_RULES)
    } else {
        let ids = Rule::ALL.iter().map(|rule| rule.id() as &str).chain(files.iter().map(|file| file.id.as_str()));
        return Err(CliError::Usage(format!("no rule or scenario is called `{id}`{}", suggestion(id, ids))));
    };
    output::print(&page.0)?;
    Ok(Exit::Success)
}

fn scenario_page(file: &ScenarioFile) -> Page {
    let mut page = Page::default();
    page.heading(&format!("{}: {}", file.id, translate(&file.scenario.title)));
    for rule in file.scenario.rules() {
        page.field("tests", &format!("{rule}: {}", translate(rule.holds_when())));
        page.field("to fix it", &translate(file.scenario.fix.get(&rule).map_or(rule.how_to_fix(), String::as_str)));
    }
    page.field("every step", &Rule::INVARIANTS.map(Rule::id).join(", "));
    page.blank();
    page.heading(&file.source.name);
    page.verbatim("  ", &file.source.text);
    page.blank();
    show_checks(&mut page, &file.scenario.checks().map(Check::name).collect());
    page
}

/// Describes a scenario that plays nothing, and judges `rules` from the plugin's files.
fn files_page(id: &str, rules: &[Rule]) -> Page {
    let mut page = Page::default();
    page.heading(&tr!("{id}: The plugin's files are read, and nothing is run", id = id));
    for rule in rules {
        page.field("tests", &format!("{rule}: {}", translate(rule.holds_when())));
    }
    page
}

fn rule_page(rule: Rule, files: &[ScenarioFile]) -> Page {
    let mut page = Page::default();
    page.heading(&format!("{rule} ({})", levels(rule)));
    page.field("holds when", &translate(rule.holds_when()));
    page.field("why", &translate(rule.why_it_matters()));
    page.field("to fix it", &translate(rule.how_to_fix()));
    page.field("applies", &where_it_applies(rule));
    page.blank();

    if let Some(example) = Example::of(rule) {
        for (heading, code) in [(tr!("Bad"), example.bad), (tr!("Good"), example.good)] {
            page.heading(&heading);
            page.verbatim("  ", &code);
            page.blank();
        }
    }

    page.heading(&tr!("How it is judged"));
    if Rule::INVARIANTS.contains(&rule) {
        page.paragraph("  ", &tr!("On every step of every scenario."));
    }
    if PACKAGE_RULES.contains(&rule) {
        page.paragraph("  ", &tr!("From the plugin's files, read as the host reads them."));
    }
    if PREDICTED_RULES.contains(&rule) {
        page.paragraph("  ", "Predicted from the plugin's files. Nothing is run on the other platform.");
    }
    let mut used_checks = BTreeSet::new();
    for file in files.iter().filter(|file| file.scenario.rules().contains(&rule)) {
        page.paragraph("  ", &format!("{}: {}", file.id, translate(&file.scenario.title)));
        let checks = file.scenario.steps().filter_map(|step| step.expect.get(&rule)).flatten();
        used_checks.extend(checks.map(|check| check.get_ref().name()));
    }
    show_checks(&mut page, &used_checks);
    page
}

fn show_checks(page: &mut Page, used_checks: &BTreeSet<String>) {
    for (name, meaning) in Check::meanings() {
        if used_checks.contains(&name) {
            page.paragraph("    ", &tr!("check `{name}`: {meaning}", name = name, meaning = meaning));
        }
    }
}

/// Returns the rule's usual level, and each host where it has another.
fn levels(rule: Rule) -> String {
    let mut levels = vec![translate(rule.usual_level().label())];
    for host in host::ALL {
        let level = rule.level_on(host.info());
        if level != rule.usual_level() {
            levels.push(tr!("{level} on {id}", level = level.label(), id = host.info().id));
        }
    }
    levels.join("; ")
}

fn where_it_applies(rule: Rule) -> String {
    let mut ids = Vec::new();
    for host in host::ALL {
        if rule.needs().iter().all(|need| need.unmet(host.info().features, &host.promises()).is_none()) {
            ids.push(host.info().id);
        }
    }
    if ids.is_empty() {
        tr!("where the plugin promises it")
    } else {
        tr!("by default on {hosts}", hosts = ids.join(", "))
    }
}
