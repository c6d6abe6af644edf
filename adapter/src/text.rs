//! Making other people's text fit for one line of the model's context.

/// `text` on one line of at most `max_chars`, unable to close the tag that a host wraps it in.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let words: Vec<_> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    let line = words.join(" ").replace("</", "<\\/");
    if line.chars().nth(max_chars).is_none() {
        return line;
    }
    line.chars().take(max_chars.saturating_sub(1)).chain(['…']).take(max_chars).collect()
}

/// What follows an ASCII-case-blind `prefix`.
pub fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}
