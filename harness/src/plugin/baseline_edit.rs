//! Edits of the baseline in the text of `respire-conform.toml`. Every other byte stays as the author wrote it.

use std::ops::Range;

use toml_edit::{Document, Table, TomlError};

use super::{Accepted, KnownFailure};

/// The entries to remove from the file and to add to it.
#[derive(Default)]
pub struct BaselineEdit {
    /// The positions of the entries to remove, in the file's list of `[[baseline]]` entries.
    pub remove: Vec<usize>,
    pub add: Vec<KnownFailure>,
    pub accept: Vec<Accepted>,
}

/// The result of an edit.
pub enum Edited {
    /// The new text of the file.
    Text(String),
    /// The edit is not possible. The lists are inline arrays, to which no table can be appended.
    InlineLists,
}

impl BaselineEdit {
    /// Applies the edit to `original`, the text of the file.
    pub fn apply(&self, original: &str) -> Result<Edited, TomlError> {
        let document = Document::parse(original)?;
        for key in ["baseline", "accept_undetermined"] {
            if document.get(key).is_some_and(|list| !list.is_array_of_tables()) {
                return Ok(Edited::InlineLists);
            }
        }
        let entries = document.get("baseline").and_then(|list| list.as_array_of_tables()).into_iter().flatten();
        let mut cuts = Vec::new();
        for (index, entry) in entries.enumerate() {
            if self.remove.contains(&index) {
                cuts.extend(ranges_to_remove(entry, original));
            }
        }
        // The last range is removed first, so that the positions of the others stay valid.
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        let mut text = original.to_owned();
        for cut in cuts {
            text.replace_range(cut, "");
        }

        let mut added = self.new_entries();
        if text.is_empty() {
            added = added.trim_start().to_owned();
        } else if !text.ends_with('\n') && !added.is_empty() {
            added.insert(0, '\n');
        }
        if original.contains("\r\n") {
            added = added.replace('\n', "\r\n");
        }
        Ok(Edited::Text(text + &added))
    }

    /// Returns the text of the entries to add.
    fn new_entries(&self) -> String {
        let mut text = String::new();
        for KnownFailure { host, rule, scenario, reason } in &self.add {
            write_entry(&mut text, "baseline", [host.as_deref(), Some(rule.id()), Some(scenario), reason.as_deref()]);
        }
        for Accepted { host, rule, scenario, reason } in &self.accept {
            let values = [host.as_deref(), rule.map(|rule| rule.id()), scenario.as_deref(), Some(reason)];
            write_entry(&mut text, "accept_undetermined", values);
        }
        text
    }
}

/// Returns the ranges of an entry's header and key-value pairs. The comments around them are not included.
fn ranges_to_remove(entry: &Table, text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    if let Some(span) = entry.span()
        && let Some(length) = text[span.start..].find("]]")
    {
        let header = with_whitespace(span.start..span.start + length + "]]".len(), text);
        ranges.push(with_blank_line_before(header, text));
    }
    for (name, value) in entry {
        if let Some(key_span) = entry.key(name).and_then(|key| key.span())
            && let Some(value_span) = value.span()
        {
            ranges.push(with_whitespace(key_span.start..value_span.end, text));
        }
    }
    ranges
}

/// Extends `range` over the whitespace after it, or over its whole line if nothing else would remain there.
fn with_whitespace(range: Range<usize>, text: &str) -> Range<usize> {
    let rest_of_line = text[range.end..].split_inclusive('\n').next().unwrap_or_default();
    let end = range.end + rest_of_line.len() - rest_of_line.trim_start().len();
    if rest_of_line.trim().is_empty() {
        return text[..range.start].trim_end_matches([' ', '\t']).len()..end;
    }
    range.start..end
}

/// Extends `range` over the blank line before it, if there is one and the range ends its own line.
fn with_blank_line_before(range: Range<usize>, text: &str) -> Range<usize> {
    if text[..range.end].ends_with('\n') {
        for line_break in ["\n", "\r\n"] {
            if text[..range.start].ends_with(&line_break.repeat(2)) {
                return range.start - line_break.len()..range.end;
            }
        }
    }
    range
}

/// Appends an entry of `list` to `text`. `values` are the host, the rule, the scenario and the reason.
fn write_entry(text: &mut String, list: &str, values: [Option<&str>; 4]) {
    text.push_str(&format!("\n[[{list}]]\n"));
    for (key, value) in ["host", "rule", "scenario", "reason"].into_iter().zip(values) {
        if let Some(value) = value {
            text.push_str(&format!("{key} = {}\n", toml_edit::Value::from(value)));
        }
    }
}
