//! The stand-alone program. It sets up a fake engine, changes it and prints its journal.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use clap::{Args, Parser};
use fake_rsrs::{Engine, Fault, Generation, InjectState, Setup, State};
use serde_json::json;

/// The hidden first argument with which `bin/rsrs` runs this program.
const SERVE: &str = "__engine";

/// A fake of the Respire engine `rsrs`. It keeps state, simulates faults and records its calls in a journal.
#[derive(Parser)]
#[command(version)]
enum Cli {
    /// Create an engine in DIR, to be run as DIR/bin/rsrs. An engine that is already there is reset.
    Setup {
        dir: PathBuf,
        /// A TOML file with memories, faults and settings. Flags override it.
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
        #[command(flatten)]
        changes: Changes,
    },
    /// Change the engine in DIR, keeping its memories and journal.
    Set {
        dir: PathBuf,
        #[command(flatten)]
        changes: Changes,
    },
    /// Print the calls so far, as one JSON object on each line.
    Journal { dir: PathBuf },
    /// Serve the engine in DIR as an HTTP Runtime on loopback, and print its address.
    #[cfg(feature = "http")]
    Runtime {
        dir: PathBuf,
        /// The port to listen on. 0 picks a free port. Real clients use 15169.
        #[arg(long, default_value_t = 0)]
        port: u16,
        /// Refuse a command without a scope, and `agent-config`, as late releases do.
        #[arg(long)]
        strict: bool,
    },
}

#[derive(Args)]
struct Changes {
    /// The generation of the engine.
    #[arg(long)]
    generation: Option<Generation>,
    /// The condition of the machine.
    #[arg(long)]
    state: Option<State>,
    /// Replace the faults, for example with `crash`, `recall:slow=2000` or `store@2:hang`. Repeatable.
    #[arg(long, value_name = "[OPERATION][@CALL]:KIND[=N]", value_parser = parse_fault)]
    fault: Vec<Fault>,
    /// Remove every fault.
    #[arg(long, conflicts_with = "fault")]
    no_faults: bool,
    /// Whether to do the work in a child process, as npm's `rsrs` does.
    #[arg(long)]
    launcher: Option<bool>,
    /// Whether the optional model is installed under DIR/home.
    #[arg(long)]
    model: Option<bool>,
    /// The name of another embedding model that the library uses, such as `granite-311m`. Empty means none.
    #[arg(long, value_name = "NAME")]
    model_profile: Option<String>,
    /// The number of further entries that are counted and never match.
    #[arg(long, value_name = "N")]
    filler: Option<u32>,
    /// Put the instruction file of every inject target under DIR/home into this state.
    #[arg(long, value_name = "STATE")]
    inject: Option<InjectState>,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Engine(#[from] fake_rsrs::Error),
    #[error("{}: {source}", path.display())]
    Toml { path: PathBuf, source: Box<toml::de::Error> },
    #[error("{}: `home` cannot be set here; it is always `home` in the engine's folder", .0.display())]
    Home(PathBuf),
    #[error("{} holds other files; name a new or empty folder", .0.display())]
    Occupied(PathBuf),
}

fn main() -> ExitCode {
    let program = match env::current_exe() {
        Ok(executable) => [executable.into(), SERVE.into()],
        Err(error) => return fail(format!("cannot find this program's own path: {error}")),
    };
    let mut arguments: Vec<_> = env::args_os().skip(1).collect();
    if !arguments.starts_with(&[SERVE.into()]) {
        arguments = [fake_rsrs::installed_arguments(), arguments].concat();
    }
    if arguments.starts_with(&[SERVE.into()]) {
        return fake_rsrs::serve(&program, arguments.split_off(1));
    }
    match run(Cli::parse(), &program) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => fail(error),
    }
}

fn fail(error: impl std::fmt::Display) -> ExitCode {
    eprintln!("error: {error}");
    ExitCode::from(2)
}

fn run(cli: Cli, program: &[OsString]) -> Result<(), Failure> {
    match cli {
        Cli::Setup { dir, from, mut changes } => {
            let setup = from.map(read_setup).transpose()?.unwrap_or_default();
            if Engine::open(&dir).is_err() && dir.read_dir().is_ok_and(|mut files| files.next().is_some()) {
                return Err(Failure::Occupied(dir));
            }
            changes.state.get_or_insert(setup.state);
            apply(&Engine::create(&dir, &setup)?, &dir, changes, program)
        }
        Cli::Set { dir, changes } => apply(&Engine::open(&dir)?, &dir, changes, program),
        #[cfg(feature = "http")]
        Cli::Runtime { dir, port, strict } => {
            let runtime = fake_rsrs::Runtime::start(&Engine::open(&dir)?, port)?;
            runtime.set_strict(strict);
            writeln!(io::stdout(), "http://127.0.0.1:{}", runtime.port())
                .map_err(|error| io_failure("stdout".as_ref(), error))?;
            loop {
                std::thread::park();
            }
        }
        Cli::Journal { dir } => {
            for call in Engine::open(&dir)?.journal()? {
                match writeln!(io::stdout(), "{}", json!(call)) {
                    Ok(()) => {}
                    Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
                    Err(error) => return Err(io_failure("stdout".as_ref(), error)),
                }
            }
            Ok(())
        }
    }
}

fn read_setup(path: PathBuf) -> Result<Setup, Failure> {
    let text = fs::read_to_string(&path).map_err(|error| io_failure(&path, error))?;
    match toml::from_str::<Setup>(&text) {
        // `--inject` replaces files under the home folder, so that must never be somebody's real home.
        Ok(setup) if !setup.home.as_os_str().is_empty() => Err(Failure::Home(path)),
        Ok(setup) => Ok(setup),
        Err(error) => Err(Failure::Toml { path, source: Box::new(error) }),
    }
}

fn apply(engine: &Engine, dir: &Path, changes: Changes, program: &[OsString]) -> Result<(), Failure> {
    if changes.no_faults || !changes.fault.is_empty() {
        engine.set_faults(changes.fault)?;
    }
    if let Some(launcher) = changes.launcher {
        engine.set_launcher(launcher)?;
    }
    if let Some(model) = changes.model {
        engine.set_model(model)?;
    }
    if let Some(name) = &changes.model_profile {
        engine.set_model_profile(name)?;
    }
    if let Some(generation) = changes.generation {
        engine.set_generation(generation)?;
    }
    if let Some(filler) = changes.filler {
        engine.set_filler(filler)?;
    }
    if let Some(state) = changes.inject {
        engine.set_inject_state(state)?;
    }
    if let Some(state) = changes.state {
        engine.set_state(state)?;
        let script = dir.join("bin/rsrs").with_extension(env::consts::EXE_EXTENSION);
        if state != State::Missing {
            engine.install(&script, program, "bin")?;
        } else if script.exists() {
            fs::remove_file(&script).map_err(|error| io_failure(&script, error))?;
        }
    }
    Ok(())
}

fn io_failure(path: &Path, source: io::Error) -> Failure {
    fake_rsrs::Error::Io { path: path.to_owned(), source }.into()
}

/// Parses the short form of a fault. It goes through serde, so that the names are the same as in a setup file.
fn parse_fault(text: &str) -> Result<Fault, String> {
    let number = |digits: &str| digits.parse::<u64>().map_err(|_| format!("{digits:?} is not a whole number"));
    let (scope, kind) = text.split_once(':').unwrap_or(("", text));
    let (on, call) = match scope.split_once('@') {
        Some((on, call)) => (on, Some(number(call)?)),
        None => (scope, None),
    };
    let kind = match kind.split_once('=') {
        Some((name, amount)) => json!({name: number(amount)?}),
        None => json!(kind),
    };
    let on = Some(on).filter(|name| !name.is_empty());
    serde_json::from_value(json!({"on": on, "call": call, "kind": kind})).map_err(|error| error.to_string())
}
