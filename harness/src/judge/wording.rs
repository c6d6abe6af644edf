//! Comparisons of what a plugin said in two steps. They work without knowing the plugin's language.

use std::sync::LazyLock;

use serde_json::Value;

use crate::model::EngineCall;

/// How messages describe the text that [`names_memory`] accepts.
pub const NAMING_MEMORY: &str = "text that names `rsrs` or a memory tool";
/// What scripts print in place of a missing value.
const PLACEHOLDERS: [&str; 4] = ["none", "null", "undefined", "nan"];
/// A plugin may shorten a string that it quotes. This many of its first words are enough to recognise the string.
const RECOGNISABLE_WORDS: usize = 3;
/// The keys of an engine's answer whose values say how a call went.
const STATUS_KEYS: [&str; 5] = ["status", "state", "action", "reason", "mode"];
/// ASCII marks that state a result before a line's first word, as in `[+]` and `[-]`. Elsewhere they are punctuation.
const LEADING_MARKS: [char; 5] = ['+', '-', '!', '?', '*'];
/// Markup may put this many words between two words of a quoted text, as `</b><b>` or `&quot;` does.
const MARKUP_WORDS: usize = 4;

/// Splits `text` into lower-case words. A word is a run of ASCII letters and digits, any other letter by itself, or a
/// symbol such as `✅`. Punctuation is left out.
pub fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut in_word = false;
    for character in text.replace("\\n", " ").chars().flat_map(char::to_lowercase) {
        match words.last_mut() {
            Some(word) if in_word && character.is_ascii_alphanumeric() => word.push(character),
            _ if character.is_alphanumeric() || is_symbol(character) => words.push(character.into()),
            _ => {}
        }
        in_word = character.is_ascii_alphanumeric();
    }
    words
}

fn is_symbol(character: char) -> bool {
    static SYMBOL: LazyLock<regress::Regex> =
        LazyLock::new(|| regress::Regex::with_flags(r"[\p{So}×√]", "u").expect("the pattern is valid"));
    !character.is_ascii() && SYMBOL.find(character.encode_utf8(&mut [0; 4])).is_some()
}

/// The ASCII marks that stand before the first word of each line.
fn leading_marks(text: &str) -> Vec<String> {
    let mut marks = Vec::new();
    for line in text.lines() {
        if let Some((before_words, _)) = line.split_once(|c: char| c.is_alphanumeric() || is_symbol(c)) {
            marks.extend(before_words.matches(LEADING_MARKS).map(str::to_owned));
        }
    }
    marks
}

/// Returns the words of `text` that the plugin chose itself. That leaves out numbers, ids and the `supplied` strings.
pub fn own_words(text: &str, supplied: &[String]) -> Vec<String> {
    let text = words(text);
    let supplied: Vec<Vec<String>> = supplied.iter().map(|string| words(string)).collect();
    let mut own = Vec::new();
    let mut rest = text.as_slice();
    while let Some(word) = rest.first() {
        let mut quoted_words = 0;
        for string in &supplied {
            let length = common_start(rest, string);
            if length >= string.len().min(RECOGNISABLE_WORDS) {
                quoted_words = quoted_words.max(length);
            }
        }
        let has_digit = word.contains(|c: char| c.is_ascii_digit());
        if quoted_words == 0 && !has_digit && !PLACEHOLDERS.contains(&word.as_str()) {
            own.push(word.clone());
        }
        rest = &rest[quoted_words.max(1)..];
    }
    own
}

/// Whether `text` equals `other`, or equals it with one part left out. An example is a receipt without its id.
pub fn reads_like(text: &[String], other: &[String]) -> bool {
    let common_end = text.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    text.len() <= other.len() && common_start(text, other) + common_end >= text.len()
}

/// Whether `text` has a status of its own: a leading mark, or one of the engine's `statuses`, that `other` lacks.
pub fn has_own_status(text: &str, other: &str, statuses: &[String]) -> bool {
    let other_marks = leading_marks(other);
    if leading_marks(text).iter().any(|mark| !other_marks.contains(mark)) {
        return true;
    }
    let text = words(text);
    let other = words(other);
    let says = |text: &[String], status: &[String]| text.windows(status.len()).any(|window| window == status);
    let mut statuses = statuses.iter().map(|status| words(status));
    statuses.any(|status| !status.is_empty() && says(&text, &status) && !says(&other, &status))
}

/// Returns the lines of `text` whose own words are in no line of `other`.
pub fn lines_beyond<'a>(text: &'a str, other: &str) -> Vec<&'a str> {
    lines_beyond_without(text, other, &[])
}

/// Like [`lines_beyond`], but the `supplied` strings, such as a repeated prompt, do not make a line new.
pub fn lines_beyond_without<'a>(text: &'a str, other: &str, supplied: &[String]) -> Vec<&'a str> {
    let known: Vec<Vec<String>> = other.lines().map(|line| own_words(line, supplied)).collect();
    let is_new = |line: &&str| {
        let words = own_words(line, supplied);
        !words.is_empty() && !known.contains(&words)
    };
    text.lines().filter(is_new).collect()
}

/// The status words in the engine's answers, such as `ok`, `fail` and `pending`.
pub fn statuses<'a>(calls: impl Iterator<Item = &'a EngineCall>) -> Vec<String> {
    let mut statuses = Vec::new();
    for line in calls.flat_map(|call| call.answer.lines()) {
        let envelope: Value = serde_json::from_str(line).unwrap_or_default();
        for object in [&envelope, &envelope["summary"]] {
            let values = STATUS_KEYS.iter().filter_map(|key| object[key].as_str());
            // A whole sentence is a message, and a false receipt may quote that.
            statuses.extend(values.filter(|value| !value.contains(' ')).map(str::to_owned));
        }
    }
    statuses
}

/// Every string that went to the engine or came from it.
pub fn exchanged<'a>(calls: impl Iterator<Item = &'a EngineCall>) -> Vec<String> {
    fn collect(value: Value, strings: &mut Vec<String>) {
        match value {
            Value::String(string) => strings.push(string),
            Value::Array(items) => {
                for item in items {
                    collect(item, strings);
                }
            }
            Value::Object(members) => {
                for member in members.into_values() {
                    collect(member, strings);
                }
            }
            _ => {}
        }
    }
    let mut strings = Vec::new();
    for call in calls {
        strings.extend([call.text.clone(), call.title.clone()]);
        for line in call.answer.lines() {
            collect(serde_json::from_str(line).unwrap_or_default(), &mut strings);
            strings.push(line.to_owned());
        }
    }
    strings
}

/// Whether `text` names the engine or one of its tools. Nothing more is asked of the wording of rules and reminders.
pub fn names_memory(text: &str) -> bool {
    const TOOL_PREFIXES: [&str; 2] = ["memory_", "respire_"];
    let mut names = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    names.any(|name| {
        name == "rsrs"
            || TOOL_PREFIXES.iter().any(|prefix| name.split_once(prefix).is_some_and(|(_, tool)| !tool.is_empty()))
    })
}

/// Whether `text` holds the words of `quoted` in order, in any markup or inside a JSON string.
pub fn quotes(text: &str, quoted: &str) -> bool {
    let text = words(text);
    [quoted.to_owned(), ascii_escaped(quoted)].iter().any(|form| {
        let wanted = words(form);
        (0..text.len().max(1)).any(|start| quoted_length(&text[start..], &wanted) == wanted.len())
    })
}

/// Whether `text` quotes the start of `quoted`, and then drops or changes the rest without saying so.
///
/// A preview that ends in an ellipsis says so, and a suggested `--title` is expected to be short.
pub fn misquotes(text: &str, quoted: &str) -> bool {
    const START_WORDS: usize = 2;
    let wanted = words(quoted);
    let is_cut = |line: &str| {
        let is_declared = line.contains('…') || line.contains("...") || line.contains("--title");
        let line = words(line);
        !is_declared && line.windows(START_WORDS).any(|window| wanted.starts_with(window))
    };
    text.lines().any(is_cut) && !quotes(text, quoted)
}

/// How many of the `wanted` words follow each other from the start of `text`.
fn quoted_length(text: &[String], wanted: &[String]) -> usize {
    let mut rest = text;
    for (index, word) in wanted.iter().enumerate() {
        let reach = if index == 0 { 1 } else { MARKUP_WORDS + 1 };
        match rest.iter().take(reach).position(|candidate| candidate == word) {
            Some(position) => rest = &rest[position + 1..],
            None => return index,
        }
    }
    wanted.len()
}

/// Returns `text` with `\u` escapes for all that is not ASCII, as Python's `json.dumps` writes it.
fn ascii_escaped(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escape).collect()
}

fn common_start(a: &[String], b: &[String]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alike(text: &str, other: &str, supplied: &[&str]) -> bool {
        let supplied: Vec<String> = supplied.iter().map(|string| (*string).to_owned()).collect();
        reads_like(&own_words(text, &supplied), &own_words(other, &supplied))
    }

    #[test]
    fn a_receipt_that_only_lacks_its_id_reads_like_a_success() {
        let facts = ["tea at five", "lunch at noon"];
        assert!(alike("Saved: lunch at noon (None).", "Saved: tea at five (a1b2c3d4).", &facts));
        assert!(alike(
            "已记下：lunch at noon",
            "已记下：tea at five（a1b2c3d4）。改名请用 rsrs retitle a1b2c3d4",
            &facts
        ));
    }

    #[test]
    fn one_word_of_its_own_sets_a_receipt_apart() {
        assert!(!alike("Not saved", "Saved. Do not repeat it; it is saved", &[]));
        assert!(!alike("未记下", "已记下，未判重", &[]));
    }

    #[test]
    fn an_engine_string_is_removed_even_when_cut_short() {
        assert!(alike("Saved. [\"this space is read", "Saved.", &["this space is read-only for now"]));
        assert!(!alike("Saved? this failed", "Saved.", &["this space is read-only for now"]));
    }

    #[test]
    fn a_symbol_sets_a_receipt_apart_and_punctuation_does_not() {
        let facts = ["tea at five", "lunch at noon 🚀"];
        assert!(!alike("❌ lunch at noon 🚀", "✅ tea at five (a1b2c3d4)", &facts));
        assert!(!alike("× lunch at noon 🚀", "√ tea at five", &facts));
        assert!(alike("✅ lunch at noon 🚀 (?) — …", "✅ tea at five (a1b2c3d4)", &facts));
    }

    #[test]
    fn a_status_of_the_engines_or_a_leading_mark_is_wording() {
        let statuses = ["ok".to_owned(), "fail".to_owned()];
        assert!(has_own_status("[fail] lunch", "[ok] tea (a1b2c3d4)", &statuses));
        assert!(has_own_status("[-] lunch", "[+] tea", &[]));
        assert!(!has_own_status("- [ok] lunch (?)", "- [ok] tea (a1b2c3d4)", &statuses));
    }

    #[test]
    fn a_quotation_is_found_in_any_markup() {
        assert!(quotes(r#"fact: "a \"b\"\n\u4e2d""#, "a \"b\"\n中"));
        assert!(quotes("<hit><b>deploy</b> &quot;pipeline&quot;</hit>", "deploy \"pipeline\""));
        assert!(!quotes("fact: a", "a\nb") && !quotes("", "a") && !quotes("éƒ¨ç½²", "部署"));
    }

    #[test]
    fn a_fact_that_is_cut_in_silence_is_misquoted() {
        let fact = "launch day 🚀 needs cake";
        assert!(misquotes("store: launch day", fact) && misquotes("store: launch day ? needs cake", fact));
        assert!(!misquotes("store the message that starts with launch day…", fact));
        assert!(!misquotes("store the user's message", fact) && !misquotes(fact, fact));
    }

    #[test]
    fn the_engine_or_a_tool_must_be_named() {
        assert!(names_memory("运行rsrs remember") && names_memory("use mcp__respire__memory_recall"));
        assert!(!names_memory("Blocked by Stop hook") && !names_memory("check your memory"));
    }
}
