//! `explain RULE`: why a rule matters, how it is judged, and how to fix a failure.

use std::collections::BTreeSet;

use super::error::{CliError, Exit};
use super::output;
use crate::host;
use crate::model::{PACKAGE_RULES, Rule};
use crate::report::Page;
use crate::scenario::{self, Check};
use crate::text::suggestion;

pub fn explain(id: &str) -> Result<Exit, CliError> {
    let Some(rule) = Rule::by_id(id) else {
        let hint = suggestion(id, Rule::ALL.iter().map(|rule| rule.id()));
        return Err(CliError::Usage(format!("no rule is called `{id}`{hint}")));
    };
    let mut page = Page::default();
    page.heading(&format!("{rule} ({})", levels(rule)));
    page.field("holds when", rule.holds_when());
    page.field("why", rule.why_it_matters());
    page.field("to fix it", rule.how_to_fix());
    page.field("applies", &where_it_applies(rule));
    page.blank();

    page.heading("How it is judged");
    if Rule::INVARIANTS.contains(&rule) {
        page.paragraph("  ", "On every step of every scenario.");
    }
    if PACKAGE_RULES.contains(&rule) {
        page.paragraph("  ", "From the plugin's files, read as the host reads them.");
    }
    let mut used_checks = BTreeSet::new();
    for file in scenario::built_in()?.iter().filter(|file| file.scenario.rules().contains(&rule)) {
        page.paragraph("  ", &format!("{}: {}", file.id, file.scenario.title));
        let checks = file.scenario.steps().filter_map(|step| step.expect.get(&rule)).flatten();
        used_checks.extend(checks.map(|check| check.get_ref().name()));
    }
    for (name, meaning) in Check::meanings() {
        if used_checks.contains(&name) {
            page.paragraph("    ", &format!("check `{name}`: {meaning}"));
        }
    }
    output::print(&page.0)?;
    Ok(Exit::Success)
}

/// Returns the rule's usual level, and each host where it has another.
fn levels(rule: Rule) -> String {
    let mut levels = vec![rule.usual_level().label().to_owned()];
    for host in host::ALL {
        let level = rule.level_on(host.info());
        if level != rule.usual_level() {
            levels.push(format!("{} on {}", level.label(), host.info().id));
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
    if ids.is_empty() { "where the plugin promises it".to_owned() } else { format!("by default on {}", ids.join(", ")) }
}
