//! `explain RULE`: why a rule matters, how it is judged, and how to mend a breach.

use super::error::{CliError, Exit};
use super::output;
use crate::host;
use crate::model::{PACKAGE_RULES, Rule};
use crate::report::Page;
use crate::scenario::{self, Check};
use crate::text::{name_of, suggestion};

pub fn explain(id: &str) -> Result<Exit, CliError> {
    let unknown = || {
        CliError::Usage(format!("no rule is called `{id}`{}", suggestion(id, Rule::ALL.iter().map(|rule| rule.id()))))
    };
    let rule = Rule::by_id(id).ok_or_else(unknown)?;
    let hosts = || host::ALL.iter().copied();
    let exceptions = hosts()
        .filter(|host| rule.level_on(host.info()) != rule.usual_level())
        .map(|host| format!("; {} on {}", rule.level_on(host.info()).label(), host.info().id));
    let promised = hosts()
        .filter(|host| rule.needs().iter().all(|need| need.unmet(host.info().features, &host.promises()).is_none()));
    let promised: Vec<&str> = promised.map(|host| host.info().id).collect();

    let mut page = Page::default();
    page.heading(&format!("{rule} ({}{})", rule.usual_level().label(), exceptions.collect::<String>()));
    page.field("holds when", rule.holds_when());
    page.field("why", rule.why_it_matters());
    page.field("to fix it", rule.how_to_fix());
    page.field(
        "applies",
        &if promised.is_empty() {
            "where the plugin promises it".to_owned()
        } else {
            format!("by default on {}", promised.join(", "))
        },
    );
    page.blank();
    page.heading("How it is judged");
    if Rule::INVARIANTS.contains(&rule) {
        page.paragraph("  ", "On every step of every scenario.");
    }
    if PACKAGE_RULES.contains(&rule) {
        page.paragraph("  ", "From the plugin's files, read as the host reads them.");
    }
    let (files, mut checks) = (scenario::built_in()?, Vec::new());
    for file in files.iter().filter(|file| file.scenario.rules().contains(&rule)) {
        page.paragraph("  ", &format!("{}: {}", file.id, file.scenario.title));
        checks.extend(
            file.scenario
                .steps()
                .filter_map(|step| step.expect.get(&rule))
                .flatten()
                .map(|check| name_of(check.get_ref())),
        );
    }
    for (name, meaning) in Check::meanings()
        .into_iter()
        .filter(|(name, _)| checks.iter().any(|check| check == name || check.starts_with(&format!("{{\"{name}\""))))
    {
        page.paragraph("    ", &format!("check `{name}`: {meaning}"));
    }
    output::print(&page.0)?;
    Ok(Exit::Success)
}
