//! The command line, and the exit code of each command.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::panic::{UnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};

use crate::dialect::{HOSTS, Hook, Host};
use crate::package::{Program, host_of, package};
use crate::places::Places;
use crate::{hook, mcp};

#[derive(Parser)]
#[command(name = "respire-adapter", version, about)]
enum Command {
    /// Write an installable plugin folder
    Package {
        #[arg(long, value_parser = host_parser())]
        host: &'static Host,
        /// Ship this build for a Rust target in place of the running program (repeatable)
        #[arg(long = "binary", value_name = "TARGET=PATH", value_parser = target_and_path)]
        binaries: Vec<(String, PathBuf)>,
        /// A new or empty folder, or an earlier package
        dir: PathBuf,
    },
    /// Answer one hook, with the host's payload on stdin (run by the plugin)
    Hook {
        hook: Hook,
        #[command(flatten)]
        plugin: Plugin,
    },
    /// Serve the engine's MCP tools on stdin and stdout (run by the plugin)
    Mcp(Plugin),
}

#[derive(Args)]
struct Plugin {
    /// The host [default: the one for which the plugin was packaged]
    #[arg(long, value_parser = host_parser())]
    host: Option<&'static Host>,
    /// The installed plugin's folder [default: the one whose `bin` holds this program]
    #[arg(long)]
    root: Option<PathBuf>,
}

impl Plugin {
    /// Returns the host and the places of the installed plugin. On Windows, no launcher passes them.
    fn locate(self) -> Result<(&'static Host, Places), &'static str> {
        let own_root = || Some(std::env::current_exe().ok()?.parent()?.parent()?.to_owned());
        let root = self.root.or_else(own_root).ok_or("cannot find the plugin's folder; give --root")?;
        let host =
            self.host.or_else(|| host_of(&root)).ok_or("this program is not in a package; give --host and --root")?;
        Ok((host, Places::new(host, root)))
    }
}

/// Runs the whole program. `args` does not hold the program's name.
pub fn run(args: Vec<OsString>) -> ExitCode {
    if args.first().is_some_and(|command| command == "hook") {
        always_succeed(|| dispatch(args))
    } else {
        dispatch(args)
    }
}

/// Runs `work` and returns success, even after a usage error or a panic.
///
/// Hosts block the user's prompt when a hook exits with code 2.
fn always_succeed(work: impl FnOnce() -> ExitCode + UnwindSafe) -> ExitCode {
    let _ = catch_unwind(work);
    ExitCode::SUCCESS
}

fn dispatch(args: Vec<OsString>) -> ExitCode {
    match Command::try_parse_from(std::iter::once("respire-adapter".into()).chain(args)) {
        Ok(Command::Hook { hook, plugin }) => match plugin.locate() {
            Ok((host, places)) => {
                hook::answer(host, hook, &places);
                ExitCode::SUCCESS
            }
            Err(error) => fail(error),
        },
        Ok(Command::Mcp(plugin)) => match plugin.locate() {
            Ok((host, places)) => mcp::serve(host, &places).map_or_else(fail, |()| ExitCode::SUCCESS),
            Err(error) => fail(error),
        },
        Ok(Command::Package { host, binaries, dir }) => write_package(host, binaries, &dir),
        Err(usage) => {
            let _ = usage.print();
            ExitCode::from(if usage.use_stderr() { 2 } else { 0 })
        }
    }
}

/// Runs the `package` command. Without `binaries`, the package gets a copy of the running program.
fn write_package(host: &Host, binaries: Vec<(String, PathBuf)>, dir: &Path) -> ExitCode {
    let program = if binaries.is_empty() {
        match std::env::current_exe() {
            Ok(path) => Program::Binary(path),
            Err(error) => return fail(format!("cannot find the running program: {error}")),
        }
    } else {
        Program::PerTarget(binaries)
    };
    if let Err(error) = package(host.name, dir, &program) {
        return fail(error);
    }
    let _ = writeln!(io::stdout(), "wrote the {} plugin to {}", host.name, dir.display());
    ExitCode::SUCCESS
}

fn fail(error: impl Display) -> ExitCode {
    let _ = writeln!(io::stderr(), "respire-adapter: {error}");
    ExitCode::FAILURE
}

fn host_parser() -> impl TypedValueParser<Value = &'static Host> {
    PossibleValuesParser::new(HOSTS.iter().map(|host| host.name))
        .try_map(|name| Host::named(&name).ok_or("unknown host"))
}

fn target_and_path(argument: &str) -> Result<(String, PathBuf), &'static str> {
    let (target, path) = argument.split_once('=').ok_or("expected TARGET=PATH")?;
    Ok((target.to_owned(), path.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_a_hook_exits_zero() {
        assert_eq!(always_succeed(|| panic!("a bug")), ExitCode::SUCCESS);
    }
}
