//! Translating English text with the gettext files in `locales/`. They are read when the first text needs them.
//!
//! Findings are always stored in English, so that no result depends on the language. A report translates them with
//! [`translate`], and writes its own text with [`tr!`](crate::tr).

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Language, count, pattern};

/// The files whose entries are found by their exact English text.
const EXACT_FILES: [&str; 3] = [
    include_str!("../../locales/zh-CN/interface.po"),
    include_str!("../../locales/zh-CN/rules.po"),
    include_str!("../../locales/zh-CN/scenarios.po"),
];
/// The file whose entries are also found after their placeholders have been filled.
const FINDINGS_FILE: &str = include_str!("../../locales/zh-CN/findings.po");

static CHINESE: LazyLock<Translations> = LazyLock::new(Translations::load);
/// A placeholder. Its value is translated too if it is written as `{name|translate}`.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{(\w+)(\|translate)?\}"));

/// Works like `format!` with named arguments, in the current language.
#[macro_export]
macro_rules! tr {
    ($english:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::text::translate_template($english, &[$((stringify!($name), $value.to_string().as_str())),*])
    };
}

/// Returns a finished English text in the current language. A text without a translation stays as it is.
pub fn translate(english: &str) -> String {
    match Language::current() {
        Language::English => english.to_owned(),
        Language::Chinese => CHINESE.translate(english).unwrap_or_else(|| english.to_owned()),
    }
}

/// Returns the translation of `key` in one gettext context, if the current language has one.
pub fn translation_in(context: &str, key: &str) -> Option<&'static str> {
    match Language::current() {
        Language::English => None,
        Language::Chinese => CHINESE.exact(context, key),
    }
}

/// Translates a template, and fills its placeholders. Use it through [`tr!`](crate::tr).
pub fn translate_template(english: &str, values: &[(&str, &str)]) -> String {
    fill(translation_in("", english).unwrap_or(english), values)
}

/// Returns a number with its noun, in the current language.
pub fn counted(number: usize, noun: &str) -> String {
    translate(&count(number, noun))
}

/// Fills all placeholders in one pass, so that a value that looks like a placeholder stays as it is.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let filled = PLACEHOLDER.replace_all(template, |placeholder: &Captures| {
        match values.iter().find(|(name, _)| *name == &placeholder[1]) {
            Some((_, value)) if placeholder.get(2).is_some() => translate(value),
            Some((_, value)) => (*value).to_owned(),
            None => placeholder[0].to_owned(),
        }
    });
    filled.into_owned()
}

struct Translations {
    /// Each translation by its context and its English text.
    entries: HashMap<(String, String), String>,
    /// The entries that recognise a finished text. Those with the most fixed text come first.
    templates: Vec<Template>,
}

/// An English text with placeholders, and its translation.
struct Template {
    /// The fixed text before, between and after the placeholders.
    pieces: Vec<String>,
    names: Vec<String>,
    translation: String,
}

impl Translations {
    fn load() -> Self {
        let mut entries = HashMap::new();
        let mut templates = Vec::new();
        for file in EXACT_FILES.into_iter().chain([FINDINGS_FILE]) {
            let catalog = polib::po_file::parse_from_reader(file.as_bytes()).expect("the built-in files are valid");
            for message in catalog.messages() {
                let english = message.msgid();
                let translation = message.msgstr().unwrap_or(english).to_owned();
                if file == FINDINGS_FILE && PLACEHOLDER.is_match(english) {
                    let pieces = PLACEHOLDER.split(english).map(str::to_owned).collect();
                    let names = PLACEHOLDER.captures_iter(english).map(|found| found[1].to_owned()).collect();
                    templates.push(Template { pieces, names, translation });
                } else {
                    let context = message.msgctxt().unwrap_or_default();
                    entries.insert((context.to_owned(), english.to_owned()), translation);
                }
            }
        }
        // A template that starts with a placeholder adds a sentence to another text, so it must be tried before that.
        templates.sort_by_key(|template| {
            (!template.pieces[0].is_empty(), std::cmp::Reverse(template.pieces.concat().len()))
        });
        Self { entries, templates }
    }

    fn exact(&self, context: &str, english: &str) -> Option<&str> {
        self.entries.get(&(context.to_owned(), english.to_owned())).map(String::as_str)
    }

    fn translate(&self, english: &str) -> Option<String> {
        if let Some(translation) = self.exact("", english) {
            return Some(translation.to_owned());
        }
        // A phrase may have been given a full stop.
        if let Some(translation) = english.strip_suffix('.').and_then(|phrase| self.exact("", phrase)) {
            return Some(format!("{translation}。"));
        }
        if let Some((number, noun)) = english.split_once(' ')
            && number.parse::<usize>().is_ok()
            && let Some(translation) = self.exact("count", noun.strip_suffix('s').unwrap_or(noun))
        {
            return Some(format!("{number} {translation}"));
        }
        self.templates.iter().find_map(|template| Some(fill(&template.translation, &template.values_in(english)?)))
    }
}

impl Template {
    /// Returns the value of each placeholder, if `text` was made from this template.
    fn values_in<'a>(&'a self, text: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
        let last = self.names.len();
        let mut rest = text.strip_prefix(&self.pieces[0])?.strip_suffix(&self.pieces[last])?;
        let mut values = Vec::new();
        for (name, piece) in self.names.iter().zip(&self.pieces[1..last]) {
            let (value, after) = rest.split_once(piece)?;
            values.push((name.as_str(), value));
            rest = after;
        }
        values.push((self.names[last - 1].as_str(), rest));
        Some(values)
    }
}

#[cfg(test)]
mod tests {
    use super::{Language, counted, translate};

    #[test]
    fn a_finished_text_is_translated_and_its_evidence_is_kept() {
        let cases = [
            ("The code at a.py:3 raised `{place} why`.", "a.py:3 处的代码抛出了 `{place} why`。"),
            ("The program stopped with `how to fix`.", "程序因 `how to fix` 而中止。"),
            (
                "The program `uv` is not installed. The error comes from a.py:3.",
                "程序 `uv` 没有安装。错误来自 a.py:3。",
            ),
            ("Only plain text is known to work on Dim.", "目前只知道纯文本在 Dim 上可用。"),
            ("a text that nobody has translated", "a text that nobody has translated"),
        ];
        for (english, chinese) in cases {
            assert_eq!(Language::Chinese.during(|| translate(english)), chinese);
            assert_eq!(translate(english), english);
        }
        assert_eq!(Language::Chinese.during(|| counted(2, "rule")), "2 条规则");
    }
}
