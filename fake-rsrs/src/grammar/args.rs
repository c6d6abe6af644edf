//! The arguments of a parsed command line.

use clap::ArgMatches;
use clap::parser::ValueSource;

use crate::Operation;

/// A command line that names a command.
pub struct Args {
    pub command: String,
    /// The subcommand, such as `engine` in `model engine`.
    pub action: Option<String>,
    pub json: bool,
    matches: ArgMatches,
}

impl Args {
    /// Returns a command that has no arguments.
    pub(super) fn bare(command: &str, json: bool) -> Args {
        Args { command: command.into(), action: None, json, matches: ArgMatches::default() }
    }

    /// Takes the arguments of `command`, or those of its innermost subcommand.
    pub(super) fn new(command: String, mut matches: ArgMatches) -> Args {
        let action = matches.subcommand_name().map(String::from);
        while let Some((_, inner)) = matches.remove_subcommand() {
            matches = inner;
        }
        Args { command, action, json: matches.get_flag("json"), matches }
    }

    /// Returns whether the command line has this argument. A default value does not count.
    pub fn has(&self, name: &str) -> bool {
        self.matches.ids().any(|id| id == name) && self.matches.value_source(name) == Some(ValueSource::CommandLine)
    }

    fn get<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Option<&T> {
        self.matches.try_get_one(name).ok().flatten()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get::<String>(name).map(String::as_str)
    }

    /// Returns an argument's value, or an empty text if the argument is left out.
    pub fn value(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    /// Returns the items of every comma-separated value of a flag.
    pub fn list(&self, name: &str) -> Vec<String> {
        let values = self.matches.try_get_many::<String>(name).ok().flatten().into_iter().flatten();
        let items = values.flat_map(|value| value.split(',')).map(str::trim);
        items.filter(|item| !item.is_empty()).map(String::from).collect()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name) == Some(&true)
    }

    /// Returns the value of a number option that has a default.
    pub fn count(&self, name: &str) -> usize {
        self.get(name).copied().unwrap_or_default()
    }

    pub fn float(&self, name: &str) -> Option<f32> {
        self.get(name).copied()
    }

    pub fn operation(&self) -> Operation {
        match self.command.as_str() {
            "status" => Operation::Status,
            "recall" => Operation::Recall,
            "diary" => Operation::Lookup,
            "remember" => Operation::Store,
            "show" => Operation::Show,
            "list" => Operation::List,
            "inject" if self.flag("targets") => Operation::InjectTargets,
            "inject" if !self.flag("preview") => Operation::Inject,
            _ => Operation::Other,
        }
    }

    /// Returns the text that the call is about: its query, content or id.
    pub fn subject(&self) -> Option<&str> {
        ["QUERY", "CONTENT", "contains", "content", "ID", "id"].iter().find_map(|name| self.text(name))
    }
}
