//! Hook matchers, which hosts evaluate as JavaScript regular expressions.

use serde_json::Value;

use super::files::Object;

/// The most groups and alternatives in one matcher. The regex library uses recursion for them.
const MAX_BRANCHES: usize = 200;

/// Checks a declared `matcher`.
pub fn check(declared: &Value) -> Result<(), String> {
    match declared.as_str().map(|pattern| pattern.matches(['(', '|']).count()) {
        Some(..=MAX_BRANCHES) => Ok(()),
        Some(_) => Err(format!("`matcher` is past the harness's limit of {MAX_BRANCHES} groups and alternatives")),
        None => Err("`matcher` is not a string".to_owned()),
    }
}

/// Checks the `matcher` of a group, for hosts that accept a missing matcher but refuse `null`.
pub fn refuse_null(group: &Object) -> Result<(), String> {
    match group.get("matcher") {
        Some(declared) => check(declared),
        None => Ok(()),
    }
}

/// Whether `pattern` matches anywhere in `subject`. An invalid pattern matches nothing.
pub fn matches(pattern: &str, subject: &str) -> bool {
    regress::Regex::new(pattern).is_ok_and(|regex| regex.find(subject).is_some())
}

/// Tests a matcher that is a list of exact names with `separators` between them, or else a regular expression. An empty
/// matcher and `*` match everything.
pub fn names_or_regex(matcher: Option<&str>, subject: Option<&str>, separators: &[char]) -> bool {
    let Some(matcher) = matcher else { return true };
    let Some(subject) = subject else { return true };
    let is_name_list = matcher.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || separators.contains(&c));
    match matcher {
        "" | "*" => true,
        _ if is_name_list => matcher.split(separators).any(|name| name == subject),
        _ => matches(matcher, subject),
    }
}

/// Tests a matcher that is a regular expression. An empty matcher and `*` match everything.
pub fn regex_or_all(matcher: Option<&str>, subject: Option<&str>) -> bool {
    matcher.zip(subject).is_none_or(|(matcher, subject)| matcher == "*" || matches(matcher, subject))
}
