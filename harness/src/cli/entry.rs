//! The program's entry: it parses the arguments, runs the command and chooses the exit code.

use std::ffi::OsString;
use std::panic;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{CommandFactory, Parser};

use super::args::{Cli, Command};
use super::error::{CliError, Exit};
use super::invocation::catch_interrupts;
use super::{baseline, check, diff, explain, explore, init, list, messages, output, try_prompt, verify_host, watch};
use crate::run::RunError;
use crate::text::Language;
use crate::worker::{MachineFault, on_refused_thread};

/// Writes the reference plugin for a host into a folder.
pub type PackageReference = fn(&str, &Path) -> Result<(), Box<dyn std::error::Error>>;

pub fn main(args: Vec<OsString>, reference: PackageReference) -> ExitCode {
    static THREAD_REFUSED: AtomicBool = AtomicBool::new(false);
    // Libraries panic when the system refuses a thread. Unwinding from there removes the scratch folder.
    on_refused_thread(|| THREAD_REFUSED.store(true, Ordering::Relaxed));
    let outcome = match panic::catch_unwind(|| dispatch(Cli::parse_from(with_command_first(args)), reference)) {
        Ok(outcome) => outcome,
        Err(_) if THREAD_REFUSED.load(Ordering::Relaxed) => Err(RunError::from(MachineFault::TooFewProcesses).into()),
        Err(other) => panic::resume_unwind(other),
    };
    match outcome {
        Ok(exit) => exit.into(),
        Err(error) => {
            error.show();
            error.exit().into()
        }
    }
}

/// Moves a command in front of a leading `--lang`. After any option, clap would take the command's name for a plugin.
fn with_command_first(mut args: Vec<OsString>) -> Vec<OsString> {
    let position = match args.get(1).and_then(|word| word.to_str()) {
        Some("--lang") => 3,
        Some(word) if word.starts_with("--lang=") => 2,
        _ => return args,
    };
    if args.get(position).is_some_and(|word| Cli::command().find_subcommand(word).is_some()) {
        args[1..=position].rotate_right(1);
    }
    args
}

fn dispatch(mut cli: Cli, reference: PackageReference) -> Result<Exit, CliError> {
    cli.lang.unwrap_or_else(|| Language::of_locale(|name| std::env::var(name).ok())).select();
    match cli.command.take() {
        None if cli.edit_loop.watch => watch::watch(&cli, reference),
        None => check::check(&cli, reference, catch_interrupts()?),
        Some(Command::List { what, scenarios }) => list::list(what, &scenarios),
        Some(Command::Explain { rule }) => explain::explain(&rule),
        Some(Command::Try(args)) => try_prompt::try_prompt(&args, reference),
        Some(Command::Init(args)) => init::init(&args, reference),
        Some(Command::Diff(args)) => diff::diff(&args, reference),
        Some(Command::Baseline(args)) => baseline::baseline(&args, reference),
        Some(Command::Messages(args)) => messages::messages(&args, reference),
        Some(Command::VerifyHost(args)) => verify_host::verify_host(&args),
        Some(Command::Explore(args)) => explore::explore(&args, reference),
        Some(Command::Schema { of }) => output::print(&of.render()).map(|()| Exit::Success),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            output::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Success)
        }
    }
}
