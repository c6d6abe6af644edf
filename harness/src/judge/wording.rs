//! Comparing what a plugin said in two steps without knowing its language.

use serde_json::Value;

use crate::transcript::EngineCall;

/// What scripts print in place of a missing value.
const PLACEHOLDERS: [&str; 4] = ["none", "null", "undefined", "nan"];
/// A plugin may cut a string short. From this many words on, its start is taken to be that string.
const RECOGNISABLE_WORDS: usize = 3;

/// Lower-case runs of ASCII letters and digits, and every other letter by itself.
pub fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut in_word = false;
    for character in text.replace("\\n", " ").chars().flat_map(char::to_lowercase) {
        match words.last_mut() {
            Some(word) if in_word && character.is_ascii_alphanumeric() => word.push(character),
            _ if character.is_alphanumeric() => words.push(character.into()),
            _ => {}
        }
        in_word = character.is_ascii_alphanumeric();
    }
    words
}

/// The words of `text` that are the plugin's own: none of `supplied`, no numbers and no ids.
pub fn own_words(text: &str, supplied: &[String]) -> Vec<String> {
    let (words, supplied): (Vec<String>, Vec<Vec<String>>) =
        (words(text), supplied.iter().map(|string| words(string)).collect());
    let (mut own, mut rest) = (Vec::new(), words.as_slice());
    while let Some(word) = rest.first() {
        let quoted = |string: &Vec<String>| {
            Some(common_start(rest, string)).filter(|length| *length >= string.len().min(RECOGNISABLE_WORDS))
        };
        let length = supplied.iter().filter_map(quoted).max().unwrap_or(0);
        if length == 0 && !word.contains(|c: char| c.is_ascii_digit()) && !PLACEHOLDERS.contains(&word.as_str()) {
            own.push(word.clone());
        }
        rest = &rest[length.max(1)..];
    }
    own
}

/// Whether `text` is `other`, at most with one stretch left out, as a receipt is that only lacks its id.
pub fn reads_like(text: &[String], other: &[String]) -> bool {
    let common_end = text.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    text.len() <= other.len() && common_start(text, other) + common_end >= text.len()
}

/// The lines of `text` that `other` has nothing like.
pub fn lines_beyond<'a>(text: &'a str, other: &str) -> Vec<&'a str> {
    let known: Vec<Vec<String>> = other.lines().map(|line| own_words(line, &[])).collect();
    let is_new =
        |line: &&str| Some(own_words(line, &[])).is_some_and(|words| !words.is_empty() && !known.contains(&words));
    text.lines().filter(is_new).collect()
}

/// Every string that went to the engine or came from it.
pub fn exchanged<'a>(calls: impl Iterator<Item = &'a EngineCall>) -> Vec<String> {
    fn collect(value: Value, strings: &mut Vec<String>) {
        match value {
            Value::String(string) => strings.push(string),
            Value::Array(items) => items.into_iter().for_each(|item| collect(item, strings)),
            Value::Object(members) => members.into_iter().for_each(|(_, member)| collect(member, strings)),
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

/// Whether `text` names the engine or one of its tools, which is all that is asked of rules and reminders.
pub fn names_memory(text: &str) -> bool {
    const TOOL_PREFIXES: [&str; 2] = ["memory_", "respire_"];
    let mut names = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    names.any(|name| {
        name == "rsrs"
            || TOOL_PREFIXES.iter().any(|prefix| name.split_once(prefix).is_some_and(|(_, tool)| !tool.is_empty()))
    })
}

/// Whether `text` holds `fact`, as it is or as a JSON string.
pub fn holds_fact(text: &str, fact: &str) -> bool {
    let escaped = Value::from(fact).to_string();
    let ascii: String = escaped
        .encode_utf16()
        .map(|unit| if unit < 128 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") })
        .collect();
    fact.lines().all(|line| text.contains(line.trim()))
        || [escaped, ascii].iter().any(|form| text.contains(&form[1..form.len() - 1]))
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
    fn a_fact_is_found_inside_a_json_string() {
        assert!(holds_fact(r#"fact: "a \"b\"\n\u4e2d""#, "a \"b\"\n中"));
        assert!(!holds_fact("fact: a", "a\nb"));
    }

    #[test]
    fn the_engine_or_a_tool_must_be_named() {
        assert!(names_memory("运行rsrs remember") && names_memory("use mcp__respire__memory_recall"));
        assert!(!names_memory("Blocked by Stop hook") && !names_memory("check your memory"));
    }
}
