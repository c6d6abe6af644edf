//! Helpers that prepare text for a message: shortening, quoting, counting and spelling hints.

/// Shortens `text` to about `limit` characters. It keeps the start and the end, and says how much was left out.
pub fn clip(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    let tail_length = limit / 4;
    let head: String = text.chars().take(limit - tail_length).collect();
    let tail: String = text.chars().skip(length - tail_length).collect();
    format!("{head}…[{} more characters]…{tail}", length - limit)
}

/// Escapes the control characters in `text`, so that it cannot send commands to a terminal. Line breaks stay.
pub fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let not_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
        if (character.is_control() && character != '\n') || reorders || not_xml {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// Returns `text` in backticks, shortened and on one line.
pub fn quote(text: &str) -> String {
    format!("`{}`", inert(&clip(text, 120)).replace('\n', "\\n"))
}

/// A command line that a POSIX shell reads back as the same words.
pub fn shell_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    let quoted = words.into_iter().map(|word| quoter.quote(word.as_ref()).unwrap_or_default().into_owned());
    quoted.collect::<Vec<_>>().join(" ")
}

/// Returns a number with its noun, such as `1 rule` or `2 rules`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Formats milliseconds as seconds, such as `1.5 s`.
pub fn seconds(milliseconds: u64) -> String {
    let seconds = milliseconds as f64 / 1000.0;
    if (1..50).contains(&milliseconds) { format!("{seconds} s") } else { format!("{seconds:.1} s") }
}

/// The candidate most like `word`, if any is close enough to be a likely misspelling.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|candidate| (strsim::jaro_winkler(word, candidate), candidate));
    scored.filter(|(score, _)| *score > 0.7).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// Returns `; did you mean ...?` with the nearest candidate, or an empty string if none is near.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, candidates).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// The name that a fieldless enum value has in files.
pub fn name_of(value: impl serde::Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => name,
        other => other.map(|value| value.to_string()).unwrap_or_default(),
    }
}

/// The part of `text` between `opening` and `closing`, if it starts and ends with them.
pub fn between<'a>(text: &'a str, opening: &str, closing: &str) -> Option<&'a str> {
    text.strip_prefix(opening)?.strip_suffix(closing)
}

/// Returns the lines that only `old` has, each after a `-`, and then those that only `new` has, each after a `+`.
pub fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for (mark, own, other) in [('-', old, new), ('+', new, old)] {
        let is_own = |line: &&str| !other.lines().any(|theirs| theirs.trim_end() == line.trim_end());
        lines.extend(own.trim().lines().filter(is_own).map(|line| format!("{mark} {line}")));
    }
    if lines.is_empty() { vec!["its lines are repeated, or in another order".to_owned()] } else { lines }
}
