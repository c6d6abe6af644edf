//! The output of `diff`, as text or as Markdown for a pull request.

use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::Style;

use super::github::escape;
use super::groups::{scenarios_of, some_of};
use super::layout::{DIM, Page};
use crate::model::{Changes, Finding, Rule, Run, Verdict};
use crate::text::{clip, counted, translate};
use crate::tr;

/// A section lists at most this many entries. A pull request's comment has a limited size.
const MAX_ENTRIES: usize = 20;
const MAX_LINES: usize = 8;
const MAX_CHARACTERS: usize = 300;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum DiffFormat {
    Text,
    Markdown,
}

/// One entry of a section: its title, the place that it is about, and its further lines.
struct Entry {
    title: String,
    place: String,
    lines: Vec<String>,
}

impl DiffFormat {
    pub fn render(self, old: &Run, new: &Run, changes: &Changes) -> String {
        let plugins = format!("{} → {}", name_of_plugin(old), name_of_plugin(new));
        let heading = tr!("{plugin} on {host}", plugin = plugins, host = new.host_facts.name);
        let mut sections = vec![
            (tr!("Broke"), rule_entries(&changes.broke)),
            (tr!("Fails, and was not tested before"), rule_entries(&changes.uncovered)),
            (tr!("Fixed"), rule_entries(&changes.fixed)),
            (tr!("No longer tested"), rule_entries(&changes.no_longer_tested)),
            (tr!("Messages that changed"), message_entries(changes)),
        ];
        sections.retain(|(_, entries)| !entries.is_empty());
        for (_, entries) in sections.iter_mut().filter(|(_, entries)| entries.len() > MAX_ENTRIES) {
            let title = tr!("and {number} more", number = entries.split_off(MAX_ENTRIES).len());
            entries.push(Entry { title, place: String::new(), lines: Vec::new() });
        }
        let summary = summary(changes, old.partial || new.partial);
        match self {
            Self::Text => as_text(&heading, &sections, &summary),
            Self::Markdown => as_markdown(&heading, &sections, &summary),
        }
    }
}

fn name_of_plugin(run: &Run) -> String {
    run.plugin_version.as_ref().map_or(run.plugin.clone(), |version| format!("{} {version}", run.plugin))
}

/// Returns one entry for each rule, with the root causes first.
fn rule_entries(findings: &[&Finding]) -> Vec<Entry> {
    let mut by_rule: BTreeMap<Rule, Vec<&Finding>> = BTreeMap::new();
    for finding in findings {
        by_rule.entry(finding.rule).or_default().push(finding);
    }
    let mut groups: Vec<Vec<&Finding>> = by_rule.into_values().collect();
    groups.sort_by_key(|group| (group[0].caused_by.is_some(), std::cmp::Reverse(group[0].verdict)));
    let entry = |group: &Vec<&Finding>| {
        let first = group[0];
        let lines = match first.caused_by {
            Some(root) => vec![tr!("because of {rule}", rule = root)],
            None if first.verdict == Verdict::Pass => Vec::new(),
            None => first
                .translated_title()
                .into_iter()
                .chain([&*first.message])
                .map(|line| clip(line, MAX_CHARACTERS))
                .collect(),
        };
        Entry {
            title: format!("{} ({})", first.rule, translate(first.level.label())),
            place: some_of(&scenarios_of(group), 3),
            lines,
        }
    };
    groups.iter().map(entry).collect()
}

/// Returns one entry for each different change. The same rules or heading can be part of many messages.
fn message_entries(changes: &Changes) -> Vec<Entry> {
    let mut groups: Vec<(Vec<String>, Vec<&str>)> = Vec::new();
    for (situation, old, new) in &changes.messages {
        let lines = crate::text::changed_lines(old, new);
        match groups.iter_mut().find(|(known, _)| *known == lines) {
            Some((_, situations)) => situations.push(situation),
            None => groups.push((lines, vec![situation])),
        }
    }
    let entry = |(lines, situations): (Vec<String>, Vec<&str>)| Entry {
        title: tr!("when {situation}", situation = situations[0]),
        place: if situations.len() > 1 { counted(situations.len(), "situation") } else { String::new() },
        lines: lines.iter().take(MAX_LINES).map(|line| clip(line, MAX_CHARACTERS)).collect(),
    };
    groups.into_iter().map(entry).collect()
}

fn summary(changes: &Changes, is_partial: bool) -> String {
    let mut text = tr!(
        "Of {results}, {broke} broke and {fixed} were fixed. {messages} changed.",
        results = counted(changes.compared, "result"),
        broke = changes.broke.len(),
        fixed = changes.fixed.len(),
        messages = counted(changes.messages.len(), "message")
    );
    if is_partial || changes.uncompared > 0 {
        text.push_str(&tr!(" Only a part of the suite was compared."));
    }
    text
}

fn as_text(heading: &str, sections: &[(String, Vec<Entry>)], summary: &str) -> String {
    let mut page = Page::default();
    page.heading(heading);
    for (title, entries) in sections {
        page.blank();
        page.heading(title);
        for entry in entries {
            page.line(&[(Style::new(), &format!("  {}", entry.title)), (DIM, format!("  {}", entry.place).trim_end())]);
            for line in &entry.lines {
                page.paragraph("      ", line);
            }
        }
    }
    page.blank();
    page.heading(summary);
    page.0
}

fn as_markdown(heading: &str, sections: &[(String, Vec<Entry>)], summary: &str) -> String {
    let mut page = format!("## {}\n\n{summary}\n", escape(heading));
    for (title, entries) in sections {
        let _ = writeln!(page, "\n### {title}\n");
        for entry in entries {
            let _ = writeln!(page, "{}", format!("- **{}** {}", escape(&entry.title), escape(&entry.place)).trim_end());
            for line in &entry.lines {
                let _ = writeln!(page, "  - {}", escape(line));
            }
        }
    }
    page
}
