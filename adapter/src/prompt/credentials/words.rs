//! Helpers that split a text into words and values. Every read has a fixed limit, which keeps the scan linear.

/// The most bytes that are read of one value. The scan extends a credential that is longer.
pub const MAX_VALUE_BYTES: usize = 256;
const QUOTES: [(char, char); 7] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('「', '」'), ('【', '】')];

/// A value, as it stands after a name.
pub struct Value<'a> {
    /// The value without its quotes.
    pub text: &'a str,
    pub quoted: bool,
    /// The text after the value.
    pub rest: &'a str,
}

impl<'a> Value<'a> {
    /// Reads the value at the start of `text`. One without quotes is ASCII, since Chinese follows without a space.
    pub fn read(text: &'a str) -> Self {
        // The quote may be escaped, or follow a string's prefix as in `b'…'`.
        let unescaped = text.strip_prefix(['\\', 'b', 'r', 'u']).unwrap_or(text);
        for (open, close) in QUOTES {
            if let Some(inner) = unescaped.strip_prefix(open) {
                let value = leading(inner, |c| c != close && c != '\n');
                if let Some(rest) = inner[value.len()..].strip_prefix(close) {
                    return Self { text: value.trim_end_matches('\\'), quoted: true, rest };
                }
                return Self::unquoted(inner);
            }
        }
        Self::unquoted(text)
    }

    fn unquoted(text: &'a str) -> Self {
        let mut value = leading(text, |c| c.is_ascii_graphic() && !matches!(c, '"' | '\'' | '`' | ',' | ';'));
        // A closing tag, an escaped line break and the next parameter of a URL are no part of the value.
        for (at, c) in value.char_indices() {
            let rest = &value[at..];
            let starts_parameter = c == '&'
                && rest[1..].trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_').starts_with('=');
            if starts_parameter || rest.starts_with("</") || rest.starts_with("\\n") {
                value = &value[..at];
                break;
            }
        }
        if value.len() < MAX_VALUE_BYTES {
            value = value.trim_end_matches(['.', ':', '?', ')', ']', '}', '\\']);
        }
        Self { text: value, quoted: false, rest: &text[value.len()..] }
    }

    /// Returns whether nothing follows the value in its clause.
    pub fn ends_clause(&self) -> bool {
        let rest = skip_spaces(self.rest);
        rest.is_empty()
            || rest.starts_with(['\n', '\r', '.', ',', ';', '#', '，', '。', '；'])
            || rest.starts_with("\\n")
    }
}

/// Returns the start of `text` whose characters satisfy `belongs`, up to [`MAX_VALUE_BYTES`].
pub fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    for (at, c) in text.char_indices() {
        if at >= MAX_VALUE_BYTES || !belongs(c) {
            return &text[..at];
        }
    }
    text
}

/// Returns the last `bytes` bytes of `text`, or a little less if that would cut a character.
pub fn trailing(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

pub fn skip(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[leading(text, belongs).len()..]
}

/// Skips the spaces at the start of `text`, and no line break.
pub fn skip_spaces(text: &str) -> &str {
    skip(text, |c| matches!(c, ' ' | '\t' | '\u{a0}' | '\u{3000}'))
}

/// Returns whether `word` is in a list of words that are separated by spaces, in any case.
pub fn is_in(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// Returns the words of an identifier. `dbPassword2` and `DB_PASSWORD_2` have three each.
pub fn parts(identifier: &str) -> impl Iterator<Item = &str> {
    let bytes = identifier.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_alphanumeric)?;
        at = start + 1;
        while at < bytes.len() && bytes[at].is_ascii_alphanumeric() {
            let starts_word = bytes[at].is_ascii_uppercase()
                && (bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
            if starts_word || bytes[at].is_ascii_digit() != bytes[at - 1].is_ascii_digit() {
                break;
            }
            at += 1;
        }
        Some(&identifier[start..at])
    })
}

/// Returns the runs of letters and digits in a value.
pub fn pieces(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty())
}
