//! The parsing of a command line, including the flags that the engine looks for before it parses.

use clap::Command;
use clap::error::{ContextKind, ErrorKind};

use super::parts::{option, switch};
use super::{Args, host, maintenance, memory, refusal};
use crate::Generation;

/// The result of parsing a command line.
pub enum Parsed {
    Command(Args),
    /// Help, `--version` or a usage error.
    Stopped(clap::Error),
    NoCommand,
}

/// Returns why the engine refuses the arguments `argv` in every state, or `None` if it accepts them.
///
/// Nothing is run, so an id that does not exist is accepted. So is a line without a command, which opens the engine's
/// own screen in a terminal.
pub fn refusal_of(argv: &[String], generation: Generation) -> Option<String> {
    match parse(argv, generation) {
        Parsed::Command(args) => refusal(&args, generation),
        Parsed::Stopped(error) if error.use_stderr() => {
            let text = error.render().to_string();
            let reason: Vec<&str> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
            Some(reason.join(" ").trim_start_matches("error: ").to_owned())
        }
        Parsed::Stopped(_) | Parsed::NoCommand => None,
    }
}

/// Returns the command or the flag in `argv` that the engine does not have, if parsing stops at one.
///
/// Anything else that is wrong or missing is ignored, so that a fragment of a command line can be checked.
pub fn unknown_word_in(argv: &[String], generation: Generation) -> Option<String> {
    let Parsed::Stopped(error) = parse(argv, generation) else { return None };
    match error.kind() {
        ErrorKind::InvalidSubcommand => Some(error.get(ContextKind::InvalidSubcommand)?.to_string()),
        ErrorKind::UnknownArgument => {
            Some(error.get(ContextKind::InvalidArg)?.to_string()).filter(|word| word.starts_with('-'))
        }
        _ => None,
    }
}

/// Parses the arguments of the program `rsrs`.
pub fn parse(argv: &[String], generation: Generation) -> Parsed {
    let has = |flag: &str| argv.iter().any(|arg| arg == flag);
    let bare = |command: &str| Parsed::Command(Args::bare(command, has("--json")));
    // The engine acts on these flags before it parses, even after `--`.
    if has("--roots") {
        return bare("roots");
    }
    if has("--host-rpc-stdio") && generation == Generation::Second {
        return Parsed::Command(Args::bare("host-rpc", true));
    }
    let mut words = argv.to_vec();
    words.retain(|word| !matches!(word.as_str(), "--client-only" | "--direct"));
    match words.iter().map(String::as_str).filter(|word| *word != "--json").collect::<Vec<_>>()[..] {
        ["-v"] => bare("version"),
        ["--runtime-internal", ..] => bare("runtime"),
        _ => parse_literally(&words, generation),
    }
}

/// Parses arguments in which every word after `--` is text.
pub fn parse_literally(words: &[String], generation: Generation) -> Parsed {
    let line = ["rsrs"].into_iter().chain(words.iter().map(String::as_str));
    let mut top = match grammar(generation).try_get_matches_from(line) {
        Ok(top) => top,
        Err(error) => return Parsed::Stopped(error),
    };
    match top.remove_subcommand() {
        Some((command, matches)) => Parsed::Command(Args::new(command, matches)),
        None => Parsed::NoCommand,
    }
}

fn grammar(generation: Generation) -> Command {
    // The arguments are added lazily, so that a call builds only those of its own command.
    let commands = |names: &'static str, with_arguments: fn(Command) -> Command| {
        names.split_whitespace().map(move |name| Command::new(name).defer(with_arguments))
    };
    Command::new("rsrs")
        .version(generation.version())
        .about("Respire, a memory engine")
        .arg(switch("json").global(true))
        .args(["progress-id", "model-task-id"].map(|name| option(name).global(true).hide(true)))
        .subcommands(commands(memory::COMMANDS, memory::with_arguments))
        .subcommands(commands(maintenance::COMMANDS, maintenance::with_arguments))
        .subcommands(commands(host::COMMANDS, host::with_arguments))
        .subcommand(Command::new("version").alias("v"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_well_formed() {
        grammar(Generation::Second).debug_assert();
    }
}
