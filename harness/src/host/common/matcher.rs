//! Hook matchers, which hosts evaluate as JavaScript regular expressions.

use serde_json::Value;

use super::files::Object;

/// The expression engine recurses on groups and alternatives.
const MAX_BRANCHES: usize = 200;

/// Checks a declared `matcher`.
pub fn check(declared: &Value) -> Result<(), String> {
    match declared.as_str().map(|pattern| pattern.matches(['(', '|']).count()) {
        Some(..=MAX_BRANCHES) => Ok(()),
        Some(_) => Err(format!("`matcher` is past the harness's limit of {MAX_BRANCHES} groups and alternatives")),
        None => Err("`matcher` is not a string".to_owned()),
    }
}

/// For hosts to which a `null` is not the same as no `matcher`.
pub fn refuse_null(group: &Object) -> Result<(), String> {
    group.get("matcher").map_or(Ok(()), check)
}

/// An unanchored search. An invalid expression matches nothing.
pub fn matches(pattern: &str, subject: &str) -> bool {
    regress::Regex::new(pattern).is_ok_and(|regex| regex.find(subject).is_some())
}

/// Nothing or `*` matches all; plain names split by `separators` match exactly; anything else is an expression.
pub fn names_or_regex(matcher: Option<&str>, subject: Option<&str>, separators: &[char]) -> bool {
    let (Some(matcher), Some(subject)) = (matcher, subject) else { return true };
    let plain = matcher.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || separators.contains(&c));
    match matcher {
        "" | "*" => true,
        _ if plain => matcher.split(separators).any(|name| name == subject),
        _ => matches(matcher, subject),
    }
}

/// Nothing or `*` matches all; anything else is an expression.
pub fn regex_or_all(matcher: Option<&str>, subject: Option<&str>) -> bool {
    matcher.zip(subject).is_none_or(|(matcher, subject)| matcher == "*" || matches(matcher, subject))
}
