//! Text layout for a terminal. Widths are display widths, so columns also line up with Chinese text.
//!
//! All text passes through [`inert`], so that a plugin's output cannot control the terminal.

use std::fmt::Write;

use anstyle::Style;
use textwrap::WordSeparator;
use textwrap::core::display_width;

use crate::text::{CHINESE_WORDS, Language, inert, translation_in};
use crate::tr;

const WIDTH: usize = 100;
const LABEL_WIDTH: usize = 14;
const MAX_LINES: usize = 16;
pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();

/// The text of a report that is being written.
#[derive(Default)]
pub struct Page(pub String);

impl Page {
    pub fn blank(&mut self) {
        self.0.push('\n');
    }

    pub fn line(&mut self, pieces: &[(Style, &str)]) {
        let mut at_start = true;
        for (style, text) in pieces {
            // A CI runner reads a command from a line that starts with `::`, and from `##[` anywhere in a line.
            let text = inert(text).replace('\n', " ").replace("##[", "##\\[");
            let escape = if at_start && text.trim_start().starts_with("::") { "\\" } else { "" };
            at_start &= text.trim().is_empty();
            let _ = write!(self.0, "{style}{escape}{text}{style:#}");
        }
        self.blank();
    }

    pub fn heading(&mut self, text: &str) {
        self.line(&[(BOLD, text)]);
    }

    pub fn paragraph(&mut self, indent: &str, text: &str) {
        for line in wrap(text, WIDTH - display_width(indent)) {
            self.line(&[(DIM, indent), (Style::new(), &line)]);
        }
    }

    /// Writes every line of `text` as it is, however many and however long they are.
    pub fn verbatim(&mut self, indent: &str, text: &str) {
        for line in text.lines() {
            self.line(&[(DIM, indent), (Style::new(), line)]);
        }
    }

    /// Writes a label with wrapped text beside it. Writes nothing if the text is blank.
    pub fn field(&mut self, label: &str, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        let lines = wrap(text, WIDTH - LABEL_WIDTH - 2);
        for (index, line) in lines.iter().enumerate() {
            self.unwrapped(if index == 0 { label } else { "" }, line);
        }
    }

    /// Writes a label with data such as JSON. Lines break at the full width, and not between words.
    pub fn data(&mut self, label: &str, text: &str) {
        // A no-break space keeps the wrapper from treating the data as words.
        let unbroken = wrap_at(WordSeparator::AsciiSpace, &text.replace(' ', "\u{a0}"), WIDTH - LABEL_WIDTH - 2);
        self.field(label, &unbroken.join("\n").replace('\u{a0}', " "));
    }

    /// Writes a label and one line that must not be wrapped, such as a command to copy. It translates the label.
    pub fn unwrapped(&mut self, label: &str, text: &str) {
        let label = padded(translation_in("", label).unwrap_or(label), LABEL_WIDTH);
        self.line(&[(DIM, &format!("  {label}")), (Style::new(), text)]);
    }

    pub fn side_by_side(&mut self, (left_title, left): (&str, &str), (right_title, right): (&str, &str)) {
        let width = (WIDTH - 5) / 2;
        let left = wrap(left, width);
        let right = wrap(right, width);
        self.line(&[(BOLD, &format!("  {}", padded(left_title, width))), (DIM, " │ "), (BOLD, right_title)]);
        for row in 0..left.len().max(right.len()) {
            let cell = |column: &[String]| column.get(row).cloned().unwrap_or_default();
            self.line(&[
                (Style::new(), &format!("  {}", padded(&cell(&left), width))),
                (DIM, " │ "),
                (Style::new(), &cell(&right)),
            ]);
        }
    }
}

/// Formats rows as aligned columns.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| display_width(&inert(&row[column]))).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let mut text = String::new();
    for row in rows {
        let line: String = row.iter().zip(&widths).map(|(cell, width)| padded(&inert(cell), width + 2)).collect();
        text.push_str(line.trim_end());
        text.push('\n');
    }
    text
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    match Language::current() {
        Language::English => wrap_at(WordSeparator::AsciiSpace, text, width),
        Language::Chinese => wrap_at(CHINESE_WORDS, text, width),
    }
}

fn wrap_at(separator: WordSeparator, text: &str, width: usize) -> Vec<String> {
    let options =
        textwrap::Options::new(width).word_separator(separator).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut lines: Vec<String> =
        textwrap::wrap(inert(text.trim_end()).as_str(), options).into_iter().map(String::from).collect();
    if lines.len() > MAX_LINES {
        let note = tr!("… {number} more lines …", number = lines.len() - (MAX_LINES - 1));
        lines.splice(MAX_LINES - 5..lines.len() - 4, [note]);
    }
    lines
}

/// Adds spaces after `text` until it has this display width.
pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(display_width(text))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_under_chinese_and_escape_codes_are_spelt_out() {
        let mut page = Page::default();
        page.side_by_side(("saw", &format!("{}\nplain \u{1b}[2J 🚀", "部署流程".repeat(9))), ("expected", "右"));
        let text = anstream::adapter::strip_str(&page.0).to_string();
        let bars: Vec<usize> = text.lines().map(|line| display_width(line.split('│').next().unwrap())).collect();
        assert_eq!(bars, [bars[0]; 4]);
        assert!(text.contains("\\u{1b}[2J"), "{text}");
    }
}
