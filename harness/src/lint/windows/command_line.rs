//! A command line, split far enough to see which programs it starts. A backslash is an ordinary character here.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// An operator, or a word with its quotes.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\|\||&&|\d?[<>]&\d|[|&;]|(?:"[^"]*"|'[^']*'|[^\s|&;])+"#));
/// Commands that do none of a hook's work. They end a chain so that it never fails.
const IDLE: [&str; 6] = ["true", "exit", ":", "echo", "ver", "rem"];

/// One way in which a command line does its work. Alternatives are joined by `||`.
pub struct Alternative<'a> {
    /// The words and operators, with their quotes.
    pub tokens: Vec<&'a str>,
}

/// Returns the alternatives that do any work, in order.
pub fn alternatives(command: &str) -> Vec<Alternative<'_>> {
    let tokens: Vec<&str> = TOKEN.find_iter(command).map(|token| token.as_str()).collect();
    let all = tokens.split(|token| *token == "||").map(|tokens| Alternative { tokens: tokens.to_vec() });
    all.filter(|alternative| alternative.programs().iter().any(|program| !IDLE.contains(program))).collect()
}

impl<'a> Alternative<'a> {
    /// Returns the first word of each command.
    pub fn programs(&self) -> Vec<&'a str> {
        let commands = self.tokens.split(|token| ["&&", "&", "|", ";"].contains(token));
        commands.filter_map(|words| words.first().copied()).collect()
    }
}

/// Returns a word without its quotes, and with `/` between folders.
pub fn as_path(word: &str) -> String {
    word.replace(['"', '\''], "").replace('\\', "/")
}

/// Returns the name of a program, without its folder and in lower case.
pub fn program_name(word: &str) -> String {
    as_path(word).rsplit('/').next().unwrap_or_default().to_lowercase()
}

/// Puts `value` in place of the variable `name`, in the syntax of any shell.
pub fn with_variable(word: &str, name: &str, value: &str) -> String {
    let mut word = word.to_owned();
    for usage in [
        format!("%{name}%"),
        format!("${{env:{name}}}"),
        format!("$env:{name}"),
        format!("${{{name}}}"),
        format!("${name}"),
    ] {
        word = word.replace(&usage, value);
    }
    word
}
