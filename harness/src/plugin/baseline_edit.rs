//! Changing the baseline in the text of `respire-conform.toml`, and leaving every other byte as the author wrote it.

use std::fmt::Write;
use std::ops::Range;

use toml_edit::{Document, Table, TomlError};

use super::{Accepted, KnownFailure};

#[derive(Default)]
pub struct BaselineEdit {
    /// Positions in the file's list of `[[baseline]]` entries.
    pub remove: Vec<usize>,
    pub add: Vec<KnownFailure>,
    pub accept: Vec<Accepted>,
}

pub enum Edited {
    Text(String),
    /// The lists are inline arrays, to which no table can be appended.
    InlineLists,
}

impl BaselineEdit {
    pub fn apply(&self, original: &str) -> Result<Edited, TomlError> {
        let document = Document::parse(original)?;
        if ["baseline", "accept_undetermined"]
            .iter()
            .any(|key| document.get(key).is_some_and(|list| !list.is_array_of_tables()))
        {
            return Ok(Edited::InlineLists);
        }
        let entries = document.get("baseline").and_then(|list| list.as_array_of_tables()).into_iter().flatten();
        let mut cuts: Vec<Range<usize>> = entries
            .enumerate()
            .filter(|(index, _)| self.remove.contains(index))
            .flat_map(|(_, entry)| cuts_of(entry, original))
            .collect();
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        let mut text = original.to_owned();
        cuts.into_iter().for_each(|cut| text.replace_range(cut, ""));

        let mut added = String::new();
        for KnownFailure { host, rule, scenario, reason } in &self.add {
            write_entry(&mut added, "baseline", [host.as_deref(), Some(rule.id()), Some(scenario), reason.as_deref()]);
        }
        for Accepted { host, rule, scenario, reason } in &self.accept {
            write_entry(
                &mut added,
                "accept_undetermined",
                [host.as_deref(), rule.map(|rule| rule.id()), scenario.as_deref(), Some(reason)],
            );
        }
        let added = match text.chars().last() {
            None => added.trim_start().to_owned(),
            Some(last) if last != '\n' && !added.is_empty() => format!("\n{added}"),
            Some(_) => added,
        };
        Ok(Edited::Text(text + &added.replace('\n', if original.contains("\r\n") { "\r\n" } else { "\n" })))
    }
}

/// An entry's header and pairs, without the comments around them. A line that is left empty goes too.
fn cuts_of(entry: &Table, text: &str) -> Vec<Range<usize>> {
    let header = entry.span().and_then(|span| Some(span.start..span.start + text[span.start..].find("]]")? + 2));
    let pairs = entry.iter().filter_map(|(name, value)| Some(entry.key(name)?.span()?.start..value.span()?.end));
    let widened = |cut: Range<usize>| {
        let rest = text[cut.end..].split_inclusive('\n').next().unwrap_or_default();
        let start =
            if rest.trim().is_empty() { text[..cut.start].trim_end_matches([' ', '\t']).len() } else { cut.start };
        start..cut.end + rest.len() - rest.trim_start().len()
    };
    let with_gap = |cut: Range<usize>| {
        let gap =
            ["\n\n", "\r\n\r\n"].iter().find(|gap| text[..cut.start].ends_with(**gap)).map_or(0, |gap| gap.len() / 2);
        if text[..cut.end].ends_with('\n') { cut.start - gap..cut.end } else { cut }
    };
    header.map(&widened).map(with_gap).into_iter().chain(pairs.map(&widened)).collect()
}

fn write_entry(text: &mut String, list: &str, values: [Option<&str>; 4]) {
    let _ = writeln!(text, "\n[[{list}]]");
    for (key, value) in
        ["host", "rule", "scenario", "reason"].into_iter().zip(values).filter_map(|(key, value)| Some((key, value?)))
    {
        let _ = writeln!(text, "{key} = {}", toml_edit::Value::from(value));
    }
}
