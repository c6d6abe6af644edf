//! Calls that exist only on Unix, where no test of the platform protects them.
//!
//! Blocks are told apart by their indentation. When in doubt, a call counts as protected.

use std::sync::LazyLock;

use regex::Regex;

use super::source::Source;
use crate::text::pattern;

/// A `try` with a longer body is a catch-all. It hides the error, but the hook's work is still lost.
const MAX_TRY_LINES: usize = 10;
static PYTHON_CALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\bos\.(?:killpg|setsid|setpgrp|setpgid|getpgid|fork|gete?uid|posix_spawnp?|mkfifo|uname|chown|O_NONBLOCK|O_NOFOLLOW|WNOHANG)\b",
        r"|\bsignal\.(?:SIGKILL|SIGALRM|SIGHUP|SIGPIPE|SIGQUIT|SIGCHLD|SIGUSR[12]|alarm|setitimer)\b",
        r"|\b(?:import\s+(?:\w+\s*,\s*)*|from\s+)(?:fcntl|pwd|grp|termios|resource|pty)\b|\bpreexec_fn\b|\bsocket\.AF_UNIX\b",
    ))
});
static JAVASCRIPT_CALL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\bprocess\.kill\(\s*-[\w.]+|\bprocess\.gete?[ug]id\(\)"));
static PLATFORM_TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\bos\.name\b|\bplatform\b|\b(?:has|get)attr\((?:os|signal|socket)\b|(?i:windows|win32|(?:\b|_)(?:is_?)?(?:win|nt|posix|unix)\b|_(?:posix|unix)_)",
    )
});
static CATCH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\bcatch\b|except\s*:|except\b.*(?:Exception|ImportError|ModuleNotFoundError|AttributeError)")
});
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:def|function)\s+(\w+)"));

pub fn problems(source: &Source) -> Vec<String> {
    if PLATFORM_TEST.is_match(&source.name) {
        return Vec::new();
    }
    let lines: Vec<&str> = source.text.lines().collect();
    let call = if source.is_python { &PYTHON_CALL } else { &JAVASCRIPT_CALL };
    let mut problems = Vec::new();
    for (index, line) in source.bare.lines().enumerate() {
        if let Some(found) = call.find(line)
            && !is_protected(&lines, index)
            && !has_protected_caller(&lines, index)
        {
            problems.push(format!("{} has `{}`, which works only on Unix", source.place(index), found.as_str()));
        }
    }
    problems
}

/// Whether a test of the platform comes before the line in its function, or a small `try` surrounds it.
fn is_protected(lines: &[&str], index: usize) -> bool {
    let headers = headers_of(lines, index);
    let mut start = headers.last().copied().unwrap_or(index);
    // The `if` that belongs to an `else` at the top of a file comes before it.
    while start > 0
        && (["else", "elif", "}"].iter().any(|word| lines[start].starts_with(word)) || indent(lines[start]) != Some(0))
    {
        start -= 1;
    }
    if lines[start..=index].iter().any(|line| PLATFORM_TEST.is_match(line)) {
        return true;
    }
    let is_try = |header: &usize| lines[*header].trim_start().starts_with("try");
    let is_fallback =
        |header: &usize| lines[*header].trim_start().starts_with("except") && CATCH.is_match(lines[*header]);
    let small_try = [index].into_iter().chain(headers.iter().copied()).find(is_try);
    headers.iter().any(is_fallback)
        || small_try
            .is_some_and(|header| lines[header..].iter().take(MAX_TRY_LINES + 2).any(|line| CATCH.is_match(line)))
}

/// Whether the line's function is used in a protected place.
fn has_protected_caller(lines: &[&str], index: usize) -> bool {
    let Some((header, name)) =
        headers_of(lines, index).into_iter().find_map(|header| Some((header, FUNCTION.captures(lines[header])?)))
    else {
        return false;
    };
    let uses_it = |line: &str| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == &name[1]);
    let is_chosen_by_platform =
        |other: usize| lines[other.saturating_sub(3)..=other].iter().any(|line| PLATFORM_TEST.is_match(line));
    (0..lines.len()).any(|other| other != header && uses_it(lines[other]) && is_chosen_by_platform(other))
}

/// Returns the first lines of the blocks around a line, from the inside out.
fn headers_of(lines: &[&str], index: usize) -> Vec<usize> {
    let mut depth = indent(lines[index]).unwrap_or_default();
    let mut headers = Vec::new();
    for earlier in (0..index).rev() {
        if let Some(outer) = indent(lines[earlier]).filter(|outer| *outer < depth) {
            headers.push(earlier);
            depth = outer;
        }
    }
    headers
}

/// Returns the width of a line's indentation, unless the line is blank or only closes a bracket.
fn indent(line: &str) -> Option<usize> {
    let text = line.trim_start();
    if text.is_empty() || text.starts_with(')') { None } else { Some(line.len() - text.len()) }
}
