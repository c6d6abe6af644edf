//! The engine's command line. It is parsed by clap with default settings, as the real one is.

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::{ENGINE_VERSION, Operation};

#[rustfmt::skip]
const KNOWN: [&str; 19] = [
    "status", "prompt", "mcp", "recall", "remember", "diary", "list", "show", "retitle", "update",
    "attach", "forget", "restore", "inject", "tree", "chain", "candidates", "diary-search",
    "diary-fragment",
];

/// The commands whose flags are not known. They accept any arguments, so that no valid call is refused.
const COMMANDS_WITH_ANY_ARGUMENTS: [&str; 15] = [
    "agent-config",
    "audit",
    "config",
    "doctor",
    "extract",
    "history",
    "keygen",
    "login",
    "model",
    "query-log",
    "register",
    "resort",
    "review",
    "sync",
    "taxonomy",
];

/// A command line that names a command.
pub struct Args {
    pub command: String,
    pub json: bool,
    matches: ArgMatches,
}

/// The result of parsing a command line.
pub enum Parsed {
    Command(Args),
    /// Help, `--version` or a usage error.
    Stopped(clap::Error),
    NoCommand,
}

pub fn parse(argv: &[String]) -> Parsed {
    let has = |flag: &str| argv.iter().any(|arg| arg == flag);
    let bare = |command: &str| {
        Parsed::Command(Args { command: command.into(), json: has("--json"), matches: ArgMatches::default() })
    };
    // The engine removes these flags before it parses, even after `--`.
    let words = argv.iter().map(String::as_str).filter(|arg| !matches!(*arg, "--client-only" | "--direct"));
    if has("--roots") {
        return bare("roots");
    }
    if words.clone().filter(|arg| *arg != "--json").eq(["-v"]) {
        return bare("version");
    }
    let mut top = match grammar().try_get_matches_from(["rsrs"].into_iter().chain(words)) {
        Ok(top) => top,
        Err(error) => return Parsed::Stopped(error),
    };
    match top.remove_subcommand() {
        Some((command, matches)) => {
            let json =
                matches.get_flag("json") || (COMMANDS_WITH_ANY_ARGUMENTS.contains(&command.as_str()) && has("--json"));
            Parsed::Command(Args { command, json, matches })
        }
        None => Parsed::NoCommand,
    }
}

impl Args {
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

fn positional(name: &'static str) -> Arg {
    Arg::new(name).required(true)
}

fn option(name: &'static str) -> Arg {
    Arg::new(name).long(name)
}

fn switch(name: &'static str) -> Arg {
    option(name).action(ArgAction::SetTrue)
}

fn count(name: &'static str, default: &'static str) -> Arg {
    option(name).value_parser(value_parser!(usize)).default_value(default)
}

fn float(name: &'static str) -> Arg {
    option(name).value_parser(value_parser!(f32))
}

fn grammar() -> Command {
    // The arguments are added lazily, so that a call builds only those of its own command.
    let command = |name: &'static str| Command::new(name).defer(with_arguments);
    Command::new("rsrs")
        .version(ENGINE_VERSION)
        .about("Respire, a memory engine")
        .arg(switch("json").global(true))
        .args(["progress-id", "model-task-id"].map(|name| option(name).global(true).hide(true)))
        .subcommands(KNOWN.into_iter().chain(COMMANDS_WITH_ANY_ARGUMENTS).map(command))
        .subcommand(Command::new("version").alias("v"))
}

fn with_arguments(command: Command) -> Command {
    match command.get_name() {
        "status" | "prompt" | "mcp" => command,
        "show" | "forget" | "restore" => command.arg(positional("ID")),
        "recall" => command
            .args([positional("QUERY"), count("limit", "20"), float("render-min-score")])
            .args(["titles", "no-related", "trace"].map(switch))
            .arg(switch("brief").conflicts_with("titles"))
            .arg(option("mode").value_parser(["fast", "quality"]))
            .arg(option("intent").value_parser(["auto", "howto", "fact"]))
            .args(["type", "project", "render-budget-base64"].map(option)),
        "remember" => command
            .args([positional("CONTENT"), switch("force"), float("emotion")])
            .args(["title", "importance", "parent", "type", "tags", "project"].map(option))
            .args(["computer", "merge-ids", "supersedes", "see-also"].map(option)),
        "diary" => command.arg(count("limit", "10")).args(["contains", "date", "from", "to"].map(option)),
        "list" => command.args([count("limit", "20"), option("since")]).args(["since-resort", "metadata"].map(switch)),
        "retitle" => command.args([positional("ID"), option("title")]),
        "update" => command.arg(positional("ID")).args(["title", "content", "tags", "kind", "importance"].map(option)),
        "attach" => command.args([positional("ID"), option("parent").required(true)]),
        "inject" => command
            .args(["targets", "all", "remove", "preview", "tui"].map(switch))
            .args(["id", "expected"].map(option)),
        "tree" => command.args([option("from"), switch("outline"), count("depth", "3")]),
        "chain" => command.args([positional("ID"), count("depth", "3")]),
        "candidates" => command.arg(positional("CONTENT")),
        "diary-search" => command
            .args([positional("QUERY"), count("limit", "5"), count("max-chars", "4000")])
            .arg(option("mode").value_parser(["lexical", "hybrid"])),
        "diary-fragment" => {
            command.args(["ID", "FRAGMENT"].map(positional)).args([count("neighbors", "0"), count("max-chars", "4000")])
        }
        _ => command.arg(Arg::new("ARGS").num_args(0..).allow_hyphen_values(true)),
    }
}
