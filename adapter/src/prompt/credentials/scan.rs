//! The scan of a text. It checks at each word whether a credential starts there or follows the word.

use std::ops::Range;

use super::names::Name;
use super::words::MAX_VALUE_BYTES;
use super::{commands, issued, sentences, settings, urls};

/// The number of bytes before a part that are scanned too. They can hold a value's name, or a whole private key.
const BYTES_BEFORE: usize = 7000;
/// The number of bytes after a part that are scanned too, so that a value at the part's end is seen whole.
const BYTES_AFTER: usize = 2 * MAX_VALUE_BYTES;
/// How many credentials are also removed where the text repeats them without a name.
const MAX_REPEATED: usize = 16;
/// The minimum length of a credential whose repeats are removed. A shorter value occurs inside too many words.
const MIN_REPEATED_BYTES: usize = 4;

pub fn holds_credential(text: &str) -> bool {
    !find(text).is_empty()
}

/// Returns a part of `text` with each credential replaced by a space, including one that is only partly inside it.
pub fn without_credentials(text: &str, part: Range<usize>) -> String {
    let start = text.floor_char_boundary(part.start.saturating_sub(BYTES_BEFORE));
    let context = &text[start..text.floor_char_boundary(part.end + BYTES_AFTER)];
    let mut credentials = find(context);
    let long_enough = credentials.iter().filter(|value| value.len() >= MIN_REPEATED_BYTES);
    let repeatable: Vec<_> = long_enough.take(MAX_REPEATED).cloned().collect();
    for credential in repeatable {
        let repeats = context.match_indices(&context[credential]);
        credentials.extend(repeats.map(|(at, value)| at..at + value.len()));
    }
    credentials.sort_by_key(|credential| credential.start);

    let mut kept = String::new();
    let mut at = part.start;
    for credential in credentials {
        let from = (start + credential.start).min(part.end);
        let to = (start + credential.end).min(part.end);
        if from >= at && to > from {
            kept.push_str(&text[at..from]);
            kept.push(' ');
        }
        at = at.max(to);
    }
    kept + &text[at..part.end]
}

/// Returns the byte ranges of the credentials in `text`.
fn find(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut previous = "";
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        at += 1;
        let credential = match bytes[start] {
            b' ' => continue,
            byte if is_in_word(byte) => {
                at += bytes[at..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
                let is_plain = byte.is_ascii_alphabetic() && at - start < 16 && ends_plain_word(&bytes[at..]);
                if !is_plain {
                    at += bytes[at..].iter().take_while(|&&byte| is_in_word(byte)).count();
                }
                let word = &text[start..at];
                let previous = std::mem::replace(&mut previous, word);
                if is_plain { at_plain_word(text, start, word, previous) } else { at_word(text, start, word, previous) }
            }
            byte if byte.is_ascii() => {
                // An escaped line break is no part of the word after it.
                if byte == b'\\' && bytes.get(at) == Some(&b'n') {
                    at += 1;
                }
                previous = "";
                continue;
            }
            _ => {
                at = text.ceil_char_boundary(at);
                previous = "";
                let Some((name, rest)) = Name::of_other_script(&text[start..]) else { continue };
                named(name, &text[..start], &text[start..text.len() - rest.len()], rest)
            }
        };
        if let Some(value) = credential.filter(|value| !value.is_empty()) {
            let credential = place(text, value);
            let replacement = sentences::replacement(&text[credential.end..]);
            found.push(credential);
            if let Some(value) = replacement {
                found.push(place(text, value));
            }
        }
        if let Some(last) = found.last().filter(|last| last.start <= at) {
            at = at.max(last.end);
        }
    }
    found
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Returns whether `rest` ends a word so that it cannot be the start of an identifier, an address, a key or a call.
fn ends_plain_word(rest: &[u8]) -> bool {
    matches!(
        rest,
        [b' ' | b'\n' | b',' | b';' | b')' | b'"' | b'`' | b'<' | b'>', ..] | [b'.' | b':', b' ' | b'\n', ..]
    )
}

/// Returns the credential after a plain word of a sentence. Most words are plain, so this is the fast path.
fn at_plain_word<'a>(text: &'a str, start: usize, word: &str, previous: &str) -> Option<&'a str> {
    let rest = &text[start + word.len()..];
    commands::after_keyword(previous, word, rest)
        .or_else(|| named(Name::of_word(word, previous)?, &text[..start], word, rest))
}

/// Returns the credential that starts at a word, or that follows the word.
fn at_word<'a>(text: &'a str, start: usize, word: &str, previous: &str) -> Option<&'a str> {
    let (before, from_word) = text.split_at(start);
    let word = word.trim_end_matches('.');
    let rest = &from_word[word.len()..];
    let mut credential = None;
    if word.starts_with("---") {
        credential = issued::private_key(from_word);
    } else if word.starts_with('-') {
        credential = commands::after_flag(before, word, from_word);
    } else if let Some(address) = rest.strip_prefix("://") {
        credential = urls::in_url(address);
    } else if rest.starts_with([':', '/']) && !rest[1..].starts_with([':', ' ']) && !before.ends_with(['/', '@']) {
        credential = urls::in_address(from_word).or_else(|| commands::in_pgpass(rest));
    }
    if word.len() >= 16 || rest.starts_with([':', '/', '+', '~']) {
        credential = credential.or_else(|| issued::key(before, from_word));
    }
    credential
        .or_else(|| commands::in_call(word, rest))
        .or_else(|| commands::after_keyword(previous, word, rest))
        .or_else(|| named(Name::of(word, previous)?, before, word, rest))
}

/// Returns the credential that belongs to a name. `before` and `rest` are the text on each side of `identifier`.
fn named<'a>(name: Name, before: &'a str, identifier: &str, rest: &'a str) -> Option<&'a str> {
    settings::assigned(name, identifier, rest)
        .or_else(|| sentences::following(name, identifier, rest))
        .or_else(|| sentences::preceding(name, before))
}

/// Returns the byte range of `value`, a slice of `text`. A value that was cut at the limit is extended to its end.
fn place(text: &str, value: &str) -> Range<usize> {
    let start = value.as_ptr().addr() - text.as_ptr().addr();
    let mut end = start + value.len();
    if value.len() + 8 >= MAX_VALUE_BYTES {
        end += text.as_bytes()[end..].iter().take_while(|byte| byte.is_ascii_graphic()).count();
    }
    start..end
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The texts of a file, one a line. `⏎` is a line break, and `¦` only keeps secret scanners from seeing a key.
    fn texts(file: &str) -> impl Iterator<Item = String> {
        file.lines().map(|line| line.replace('⏎', "\n").replace('¦', ""))
    }

    fn cleaned(text: &str) -> String {
        without_credentials(text, 0..text.len())
    }

    /// Each made-up credential is marked as `«value»`.
    #[test]
    fn credentials_are_removed() {
        let mut missed = Vec::new();
        for marked in texts(include_str!("../../../tests/texts/credentials.txt")) {
            let text = marked.replace(['«', '»'], "");
            let mut values = marked.split(['«', '»']).skip(1).step_by(2);
            if !holds_credential(&text) || values.any(|value| cleaned(&text).contains(value)) {
                missed.push(marked);
            }
        }
        assert!(missed.is_empty(), "{missed:#?}");
    }

    #[test]
    fn ordinary_texts_are_left_whole() {
        let texts = texts(include_str!("../../../tests/texts/ordinary.txt"));
        let changed: Vec<_> = texts.filter(|text| holds_credential(text) || cleaned(text) != *text).collect();
        assert!(changed.is_empty(), "{changed:#?}");
    }

    #[test]
    fn only_the_value_is_removed_however_long_or_often() {
        assert_eq!(cleaned("数据库密码改成了Madeup77，Madeup77连不上"), "数据库密码改成了 ， 连不上");
        assert_eq!(cleaned("curl -u a:p fails on port 80"), "curl -u a:  fails on port 80");
        assert_eq!(cleaned(&format!("token={} fails", "a1B2".repeat(500))), "token=  fails");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_can_be_scanned(
            text in "(password|key|-p|-u|--user|密码|是|is|://|echo|-----BEGIN PRIVATE KEY|Ab3xY9|[ -~]| |\n|[“”「」😀　]){0,40}"
        ) {
            prop_assert_eq!(holds_credential(&text), cleaned(&text) != text);
        }
    }
}
