//! The `if` key of a handler. Its value is `Tool` or `Tool(pattern)`, and limits a tool hook to some calls.

use serde_json::Value;

pub struct Condition<'a> {
    pub tool: &'a str,
    pattern: &'a str,
}

impl<'a> Condition<'a> {
    pub fn parse(rule: &'a str) -> Self {
        let (tool, rest) = rule.trim().split_once('(').unwrap_or((rule, ""));
        Self { tool: tool.trim(), pattern: rest.strip_suffix(')').unwrap_or(rest).trim() }
    }

    /// Whether the pattern matches the first string in the tool's input, or one of the commands chained in that string.
    pub fn matches(&self, input: &Value) -> bool {
        let text = input.as_object().and_then(|input| input.values().find_map(Value::as_str)).unwrap_or_default();
        let mut commands = text.split(['&', '|', ';']).chain([text]).map(str::trim);
        self.pattern.is_empty() || commands.any(|command| self.matches_command(command))
    }

    fn matches_command(&self, command: &str) -> bool {
        if let Some(prefix) = self.pattern.strip_suffix(":*") {
            return command.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
        }
        let glob = || globset::GlobBuilder::new(self.pattern).case_insensitive(true).build();
        command == self.pattern
            || (self.pattern.contains('*') && glob().is_ok_and(|glob| glob.compile_matcher().is_match(command)))
    }
}
