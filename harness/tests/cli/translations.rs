//! The files in `locales/` translate every text that needs it, and no text that the program has lost.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use respire_conform::host;
use respire_conform::model::{Rule, Verdict};
use respire_conform::scenario::{Check, built_in};
use respire_conform::text::name_of;
use walkdir::WalkDir;

/// A string literal of Rust. The group is its text.
const LITERAL: &str = r#""((?:[^"\\]|\\[\s\S])*)""#;
/// The code that comes directly before a literal that gets translated.
const TRANSLATED_AFTER: &str =
    r"(?:\btr!\(|translate\(|\.field\(|\.data\(|\.unwrapped\(|let advice =|let next_step =)\s*";
/// The places in which every sentence is a cause, advice or a thing that was not judged.
const FULLY_TRANSLATED: [&str; 2] = ["src/judge/causes", "src/run/not_judged.rs"];

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| regex(r"\{(\w*)(?:\|translate|:[.\d]+)?\}"));

/// The gettext context of a text, and the text without the names of its placeholders.
type Key = (String, String);

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

fn key(context: &str, english: &str) -> Key {
    // The program may put a literal after another text, where the translation has a placeholder.
    (context.to_owned(), PLACEHOLDER.replace_all(english, "{}").trim_start_matches("{}").trim().to_owned())
}

/// Returns the name and the text of each file in these folders of the crate, without unit tests and comments.
fn files_in(folders: &[&str]) -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files = Vec::new();
    for entry in folders.iter().flat_map(|folder| WalkDir::new(root.join(folder))) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.split("#[cfg(test)]").next().unwrap().lines();
            let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
            files.push((path.strip_prefix(root).unwrap().display().to_string(), code.join("\n")));
        }
    }
    files
}

/// Returns the context, the English text and the translation of each entry.
fn entries() -> Vec<(String, String, String)> {
    let mut entries = Vec::new();
    for (_, file) in files_in(&["locales/zh-CN"]) {
        for message in polib::po_file::parse_from_reader(format!("{file}\n").as_bytes()).unwrap().messages() {
            let context = message.msgctxt().unwrap_or_default().to_owned();
            entries.push((context, message.msgid().to_owned(), message.msgstr().unwrap().to_owned()));
        }
    }
    entries
}

/// Returns the text of each string literal that `pattern` finds in `code`.
fn literals(pattern: &Regex, code: &str) -> Vec<String> {
    static CONTINUATION: LazyLock<Regex> = LazyLock::new(|| regex(r"\\\n\s*"));
    let texts = pattern.captures_iter(code).filter_map(|found| found.get(1));
    texts.map(|text| CONTINUATION.replace_all(text.as_str(), "").replace("\\\"", "\"")).collect()
}

/// Finds every plain literal. It steps over raw strings and the character `'"'`.
fn any_literal() -> Regex {
    regex(&format!(r##"'\\?"'|\br#"[\s\S]*?"#|\br"[^"]*"|{LITERAL}"##))
}

/// The texts that must have a translation.
fn needed() -> BTreeSet<Key> {
    let mut needed = BTreeSet::new();
    for rule in Rule::ALL {
        needed.insert(key("failure title", rule.id()));
        let texts = [rule.holds_when(), rule.why_it_matters(), rule.how_to_fix(), rule.usual_level().label()];
        needed.extend(texts.map(|text| key("", text)));
    }
    for file in built_in().unwrap() {
        needed.extend(file.scenario.fix.values().chain([&file.scenario.title]).map(|text| key("", text)));
    }
    needed.extend(Check::meanings().into_iter().map(|(_, meaning)| key("", &meaning)));
    needed.extend(Verdict::ALL.map(|verdict| key("verdict", &name_of(verdict))));
    for phrase in host::ALL.iter().flat_map(|host| host.promises().describe()) {
        needed.insert(key("promise", phrase.split(": ").next().unwrap()));
    }

    let marked = regex(&format!("{TRANSLATED_AFTER}{LITERAL}"));
    let noun = regex(&format!(r#"counted\([^"\n]*, {LITERAL}\)"#));
    let advice_of_host = regex(r"fn advice\(.*\{\n[\s\S]*?\n    \}");
    let sentence = regex(r"[A-Za-z]+ [a-z]+,? [a-z]+|^[A-Z][a-z]+ .* [a-z]+");
    let any_literal = any_literal();
    for (name, code) in files_in(&["src", "templates"]) {
        needed.extend(literals(&marked, &code).iter().map(|text| key("", text)));
        needed.extend(literals(&noun, &code).iter().map(|text| key("count", text)));
        let mut prose = advice_of_host.find(&code).map_or("", |found| found.as_str());
        if FULLY_TRANSLATED.iter().any(|place| name.starts_with(place)) {
            prose = &code;
        }
        needed.extend(
            literals(&any_literal, prose).iter().filter(|text| sentence.is_match(text)).map(|text| key("", text)),
        );
    }
    needed
}

#[test]
fn no_translation_is_missing_or_stale() {
    let needed = needed();
    let translated: BTreeSet<Key> = entries().iter().map(|(context, english, _)| key(context, english)).collect();
    let missing: Vec<&Key> = needed.difference(&translated).collect();

    let any_literal = any_literal();
    let in_code: BTreeSet<String> = files_in(&["src"])
        .iter()
        .flat_map(|(_, code)| literals(&any_literal, code))
        .map(|text| key("", &text).1)
        .collect();
    let stale: Vec<&Key> = translated.difference(&needed).filter(|(_, english)| !in_code.contains(english)).collect();
    assert!(missing.is_empty() && stale.is_empty(), "in harness/locales, add {missing:#?}\nand remove {stale:#?}");
}

#[test]
fn each_translation_has_the_placeholders_of_its_english_text_and_stands_once() {
    let names = |text: &str| PLACEHOLDER.captures_iter(text).map(|found| found[1].to_owned()).collect::<BTreeSet<_>>();
    let mut seen = BTreeSet::new();
    for (context, english, chinese) in entries() {
        assert!(!chinese.is_empty(), "{english}");
        assert_eq!(names(&chinese), names(&english), "{english}");
        assert!(seen.insert((context, english.clone())), "{english} is translated twice");
    }
}
