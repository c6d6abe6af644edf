//! Helpers for text that comes from the user or the engine.

/// Returns `text` as one line of at most `max_chars` characters.
///
/// `</` is escaped, so that the text cannot close a tag that the host puts around it.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let words: Vec<_> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    let line = words.join(" ").replace("</", "<\\/");
    if line.chars().nth(max_chars).is_none() {
        return line;
    }
    line.chars().take(max_chars.saturating_sub(1)).chain(['…']).take(max_chars).collect()
}

/// Returns the text after `prefix`, which is compared without regard to ASCII case.
pub fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    if head.eq_ignore_ascii_case(prefix) { Some(rest) } else { None }
}
