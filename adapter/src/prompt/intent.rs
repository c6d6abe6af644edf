//! The classification of a prompt as a search, a request to store, or neither.

use super::credentials::without_credentials;
use crate::text::after;

const STORE_WORDS: [&str; 4] = ["记住", "记", "存", "remember"];
/// The polite words that may come before a store word, in this order.
const POLITE_WORDS: [&str; 7] = ["please", "请", "麻烦", "你", "您", "帮我", "帮忙"];
/// The length of the start of a long prompt that is searched. The question is usually at the start or the end.
const QUERY_HEAD_CHARS: usize = 3000;
const QUERY_TAIL_CHARS: usize = 999;

#[derive(Debug, PartialEq)]
pub enum Intent {
    /// A search, with any credential left out of the query.
    Recall(String),
    Store(String),
    NoMemory,
    TooShort,
}

impl Intent {
    pub fn of(prompt: &str, min_chars: usize) -> Self {
        // No program argument can hold a NUL.
        let prompt = prompt.replace('\0', " ");
        let prompt = without_skill(trim(&prompt));
        if after(prompt, "/nomem").is_some_and(|rest| !rest.starts_with(|c| is_name(c) || c == '/')) {
            return Self::NoMemory;
        }
        if let Some(fact) = fact(prompt) {
            return Self::Store(fact.to_owned());
        }
        let query = query(prompt);
        let query = query.trim();
        if query.chars().count() < min_chars.max(1) { Self::TooShort } else { Self::Recall(query.to_owned()) }
    }
}

/// Returns whether the prompt starts with one of the prefixes, in any case.
pub fn is_skipped(prompt: &str, prefixes: &[String]) -> bool {
    for prefix in prefixes {
        let prefix = prefix.trim_start();
        let head: String = trim(prompt).chars().take(prefix.len()).collect();
        if !prefix.is_empty() && lower_case(&head).starts_with(&lower_case(prefix)) {
            return true;
        }
    }
    false
}

/// Converts each character on its own. `str::to_lowercase` would treat a Greek sigma at a prefix's end differently.
fn lower_case(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).collect()
}

fn trim(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').trim_end()
}

fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_')
}

/// Returns the text after the store prefix, if the prompt starts with one.
fn fact(prompt: &str) -> Option<&str> {
    let mut request = prompt;
    for word in POLITE_WORDS {
        if let Some(rest) = after(request, word) {
            request = rest.trim_start_matches([' ', '\u{3000}', ',', '，']);
        }
    }
    let marked = STORE_WORDS.iter().find_map(|word| {
        let rest = after(request, word)?.trim_start_matches([' ', '\t', '\u{3000}']);
        if rest.starts_with([':', '：']) { Some(rest) } else { None }
    })?;
    // These are code and an address, as in `Remember::new()`, `remember := true` and `remember://home`.
    if ["::", ":=", "://"].iter().any(|operator| marked.starts_with(operator)) {
        return None;
    }
    marked.strip_prefix([':', '：']).map(str::trim)
}

/// Removes a leading `$skill: name` or `/plugin:skill`, whose words would distort the search. A path is kept.
fn without_skill(prompt: &str) -> &str {
    let Some(name) = after_dollar_skill(prompt).or_else(|| after_plugin_name(prompt)) else {
        return prompt;
    };
    // Chinese follows a Latin name without a space.
    let latin = name.starts_with(is_name);
    name.trim_start_matches(|c: char| !c.is_whitespace() && (c.is_ascii() || !latin)).trim_start()
}

/// Returns the text after a leading `$skill:`.
fn after_dollar_skill(prompt: &str) -> Option<&str> {
    after(prompt, "$skill")?.trim_start().strip_prefix([':', '：']).map(str::trim_start)
}

/// Returns the text after a leading `/plugin:`, if a skill's name follows.
fn after_plugin_name(prompt: &str) -> Option<&str> {
    prompt.strip_prefix('/')?.trim_start_matches(is_name).strip_prefix(':').filter(|name| name.starts_with(is_name))
}

/// Returns the text to search for: the prompt without credentials, or the start and end of a long prompt.
fn query(prompt: &str) -> String {
    if prompt.len() <= QUERY_HEAD_CHARS + QUERY_TAIL_CHARS {
        return without_credentials(prompt, 0..prompt.len());
    }
    let head_end = prompt.char_indices().nth(QUERY_HEAD_CHARS).map(|(at, _)| at);
    let tail_start = prompt.char_indices().nth_back(QUERY_TAIL_CHARS - 1).map(|(at, _)| at);
    match (head_end, tail_start) {
        (Some(head), Some(tail)) if head < tail => {
            format!("{} {}", without_credentials(prompt, 0..head), without_credentials(prompt, tail..prompt.len()))
        }
        _ => without_credentials(prompt, 0..prompt.len()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn commands_are_told_from_look_alikes() {
        let recall = |query: &str| Intent::Recall(query.to_owned());
        let store = |fact: &str| Intent::Store(fact.to_owned());
        for (prompt, intent) in [
            ("/nomem 你好", Intent::NoMemory),
            ("/nomem你好", Intent::NoMemory),
            ("/nomemory leak", recall("/nomemory leak")),
            ("/etc/hosts is wrong", recall("/etc/hosts is wrong")),
            ("$skill: code-review canary pool", recall("canary pool")),
            ("$SKILL:review部署流程", recall("部署流程")),
            ("/respire:respire canary", recall("canary")),
            ("$skill: review", Intent::TooShort),
            ("I remember: this", recall("I remember: this")),
            ("Remember::new() panics", recall("Remember::new() panics")),
            ("remember := true", recall("remember := true")),
            ("请记住周二发布", recall("请记住周二发布")),
            ("please remember this", recall("please remember this")),
            ("请记住：周二发布", store("周二发布")),
            ("请你帮我记住: 周二发布", store("周二发布")),
            ("Please remember: this", store("this")),
            ("remember: ::1 is localhost", store("::1 is localhost")),
            ("$skill: a remember: x", store("x")),
            ("/respire:respire 记：x", store("x")),
            ("$skill: a /nomem x y", Intent::NoMemory),
            ("why is DB_PASS=hunter2 refused", recall("why is DB_PASS=  refused")),
            ("记得吗：部署", recall("记得吗：部署")),
            ("a\0b", recall("a b")),
            ("好", Intent::TooShort),
        ] {
            assert_eq!(Intent::of(prompt, 2), intent, "{prompt}");
        }
    }

    #[test]
    fn no_part_of_a_credential_is_left_where_a_long_prompt_is_cut() {
        for shift in 0..30 {
            let head = "a ".repeat(QUERY_HEAD_CHARS / 2 - shift);
            let tail = " b".repeat(QUERY_TAIL_CHARS / 2 - shift);
            let query = query(&format!("{head}password=Z9Z9Z9Z9Z9 {} password=Z8Z8Z8Z8Z8{tail}", "c ".repeat(9000)));
            assert!(!query.contains(['Z', '8', '9']), "{shift}");
        }
    }

    #[test]
    fn skip_prefixes_ignore_case_and_blanks() {
        assert!(is_skipped("  ÉTAT interne", &["état".to_owned()]));
        assert!(!is_skipped("hello", &[String::new(), "hello there".to_owned()]));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_stored_fact_is_exact(prefix in " ?(记|存|remember|Remember) ?[:：] ?", fact in "[-a-f记😀][-a-f记😀 \n:'$]{0,40}[a-f😀]") {
            prop_assert_eq!(Intent::of(&format!("{prefix}{fact}\n"), 2), Intent::Store(fact));
        }

        #[test]
        fn a_query_always_fits_an_argument(piece in "(?s).{0,30}", times in 1..600usize) {
            if let Intent::Recall(query) = Intent::of(&piece.repeat(times), 0) {
                prop_assert!(!query.is_empty() && !query.contains('\0'));
                prop_assert!(query.chars().count() <= 4000);
            }
        }

        #[test]
        fn a_key_is_seen_wherever_it_stands(before in "[a-z ]{0,20}[ 是\"=]", key in "sk-[A-Za-z0-9]{20}", rest in ".{0,20}") {
            let intent = Intent::of(&format!("{before}{key}{rest}"), 2);
            prop_assert!(!format!("{intent:?}").contains(&key[3..]), "{:?}", intent);
        }
    }
}
