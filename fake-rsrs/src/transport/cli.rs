//! The command-line transport. It runs one command, in a child process if the npm launcher is simulated.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

use super::{mcp, variables};
use crate::shim::{FROM_LAUNCHER, FROM_SCRIPT};
use crate::{Engine, Error, Request, Transport, os};

/// The exit code for a failure of the fake itself, which no real engine uses (`EX_SOFTWARE`).
const INTERNAL_ERROR_EXIT: u8 = 70;

/// Runs the engine for a script that [`Engine::install`] wrote.
///
/// `program` is the same as in that call, and `args` holds the arguments after it.
pub fn serve(program: &[OsString], mut args: Vec<OsString>) -> ExitCode {
    let script = args.first().filter(|first| *first != FROM_SCRIPT && *first != FROM_LAUNCHER);
    if let Some(words) = script.and_then(|script| os::words_in_script(script.as_ref())) {
        args.splice(..1, words);
    }
    let (Some((executable, prefix)), [origin, dir, label, argv @ ..]) = (program.split_first(), &args[..]) else {
        eprintln!("fake-rsrs: this entry point is for installed scripts only");
        return ExitCode::from(INTERNAL_ERROR_EXIT);
    };
    match launch_or_run(executable, prefix, origin, dir, label, argv) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            eprintln!("fake-rsrs: {error}");
            ExitCode::from(INTERNAL_ERROR_EXIT)
        }
    }
}

/// Runs the command in this process, or in a child if the engine simulates the npm launcher. Returns the exit code.
fn launch_or_run(
    executable: &OsStr,
    prefix: &[OsString],
    origin: &OsStr,
    dir: &OsStr,
    label: &OsStr,
    argv: &[OsString],
) -> Result<i32, Error> {
    let engine = Engine::open(Path::new(dir))?;
    if origin == FROM_SCRIPT && engine.world()?.launcher {
        let mut child = Command::new(executable);
        child.args(prefix).arg(FROM_LAUNCHER).arg(dir).arg(label).args(argv);
        let status = child.status().map_err(Error::io(Path::new(executable)))?;
        return Ok(status.code().unwrap_or(1));
    }
    let request = Request {
        via: label.to_string_lossy().into(),
        transport: Transport::Cli,
        argv: argv.iter().map(|arg| arg.to_string_lossy().into()).collect(),
        json: variables::json(),
        client_only: variables::client_only(),
    };
    run(&engine, &request)
}

fn run(engine: &Engine, request: &Request) -> Result<i32, Error> {
    let reply = engine.answer(request)?;
    std::thread::sleep(Duration::from_millis(reply.call.delay_ms));
    emit(&reply.call.stdout, &reply.call.stderr);
    if reply.starts_mcp { mcp::serve(engine, request) } else { Ok(reply.call.exit) }
}

/// Prints to stdout and stderr. Write errors are ignored, because they mean that the caller has stopped reading.
pub fn emit(stdout: &str, stderr: &str) {
    let _ = io::stderr().write_all(stderr.as_bytes());
    let _ = io::stdout().write_all(stdout.as_bytes()).and_then(|()| io::stdout().flush());
}
