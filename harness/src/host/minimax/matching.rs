//! The matchers and `if` conditions of MiniMax Code. It refuses regular expressions that could be slow.

use serde_json::Value;

use super::layout::Layout;
use crate::host::common::files::require;
use crate::host::common::matcher::matches;
use crate::model::Event;

const MAX_CHARACTERS: usize = 256;
/// The only escapes that a regular expression may have.
const SAFE_ESCAPES: &str = r"^([^\\]|\\(x[\dA-Fa-f]{2}|u[\dA-Fa-f]{4}|[dDsSwWbBfnrtv0\\.^$*+?()[\]{}|/-]))*$";
/// A look-around, a named group or a repeated group.
const UNSAFE_GROUP: &str = r"\(\?(?!:)|^(\\.|[^\\])*\)[*+?{]";
/// One character with a quantifier. The same character may be repeated like this at most three times.
const REPEATED: &str = r"(\\.|[\w.-])(?:[*+?]|\{\d+(?:,\d*)?\})";

/// Checks a declared matcher that is not blank.
pub(super) fn check_matcher(matcher: &str, event: Event, layout: Layout) -> Result<(), String> {
    require(matcher.encode_utf16().count() <= MAX_CHARACTERS, || "`matcher` is over 256 characters".to_owned())?;
    let is_ignored = matcher.trim() == "*" || matches!(event, Event::Prompt | Event::Stop);
    let is_list = is_name_list(matcher, if layout == Layout::Codex { layout } else { Layout::Own });
    require(is_ignored || is_list || safe_regex(matcher).is_some(), || {
        "`matcher` is neither a list of names nor a simple regular expression".to_owned()
    })
}

/// Whether `matcher` selects `subject`, which is a tool's name or the source of a session.
pub(super) fn matcher_selects(matcher: &str, subject: &str, layout: Layout) -> bool {
    if is_name_list(matcher, layout) {
        return matcher.split(['|', ',']).any(|name| name.trim() == subject);
    }
    matcher == "*" || safe_regex(matcher).is_some_and(|regex| regex.find(subject).is_some())
}

fn is_name_list(matcher: &str, layout: Layout) -> bool {
    match layout {
        Layout::Own => matcher.split(['|', ',']).all(|name| matches(r"^[\w.:/-]+$", name.trim())),
        Layout::Claude => matches(r"^[\w ,|-]+$", matcher),
        Layout::Codex => matches(r"^[\w|]+$", matcher),
    }
}

fn safe_regex(pattern: &str) -> Option<regress::Regex> {
    if !matches(SAFE_ESCAPES, pattern) || matches(UNSAFE_GROUP, pattern) {
        return None;
    }
    let repeated = first_groups(REPEATED, pattern);
    if repeated.iter().any(|one| repeated.iter().filter(|other| *other == one).count() >= 4) {
        return None;
    }
    regress::Regex::with_flags(pattern, "u").ok()
}

/// Returns the first group of each match of `pattern` in `text`.
fn first_groups<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let Ok(regex) = regress::Regex::new(pattern) else { return Vec::new() };
    regex.find_iter(text).filter_map(|found| found.group(1)).map(|range| &text[range]).collect()
}

/// Returns the tool and the pattern of a condition `Tool(pattern)`.
pub(super) fn split_condition(condition: &str) -> Option<(&str, &str)> {
    if condition.len() > MAX_CHARACTERS || !matches(r"^[\w.:/-]+\([^\r\n()]*\)$", condition) {
        return None;
    }
    condition.strip_suffix(')')?.split_once('(')
}

/// Whether `condition` selects this call of a tool.
pub(super) fn condition_selects(condition: &str, tool: &str, input: &Value) -> bool {
    let Some((wanted, pattern)) = split_condition(condition) else { return false };
    let key = match tool {
        "Bash" | "PowerShell" => "command",
        "WebFetch" => "url",
        "WebSearch" => "query",
        "Agent" => "subagent_type",
        _ => "file_path",
    };
    match input[key].as_str() {
        Some(command) if wanted == tool && tool == "Bash" => selects_command(pattern, command),
        Some(text) if wanted == tool => matches_glob(pattern, text),
        _ => false,
    }
}

/// Whether `pattern` matches one of the commands in a line. The host runs the hook if a line is too hard to split.
fn selects_command(pattern: &str, line: &str) -> bool {
    if matches(r#"['"\\]|\$\{|<<|>>|<\(|>\("#, line) {
        return true;
    }
    let nested = [first_groups(r"\$\(([^()]*)\)", line), first_groups("`([^`]*)`", line)].concat();
    let chains = nested.iter().chain([&line]).flat_map(|text| text.split("&&"));
    let commands: Vec<_> = chains
        .flat_map(|text| text.split([';', '\n', '|']))
        .flat_map(|command| first_groups(r"^(?:[A-Za-z_]\w*=[^\s`]+\s+)*(.+)", command.trim()))
        .collect();
    let is_match = |command: &&str| match pattern.strip_suffix(":*").map(str::trim) {
        Some(prefix) if !prefix.is_empty() => *command == prefix || command.starts_with(&format!("{prefix} ")),
        _ => matches_glob(pattern, command),
    };
    let is_expanded = !nested.is_empty() || matches(r"\$[A-Za-z_]", line);
    commands.is_empty() || commands.iter().any(is_match) || (is_expanded && pattern.split_whitespace().count() > 2)
}

/// Whether `text` matches a pattern in which only `*` and `?` are special.
fn matches_glob(pattern: &str, text: &str) -> bool {
    let escaped = globset::escape(pattern).replace("[*]", "*").replace("[?]", "?");
    let glob = globset::GlobBuilder::new(&escaped).backslash_escape(false).build();
    glob.is_ok_and(|glob| glob.compile_matcher().is_match(text))
}
