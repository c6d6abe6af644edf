//! The process behind an installed script: the npm launcher, then one command.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

use super::{mcp, variables};
use crate::shim::{FROM_LAUNCHER, FROM_SCRIPT};
use crate::{Engine, Error, Request, Transport};

/// The exit code for a failure of the fake itself, which no real engine uses (`EX_SOFTWARE`).
const BROKEN: u8 = 70;

/// The entry point behind a script that [`Engine::install`] wrote. `program` is the same argv
/// prefix as there, and `args` is everything after it.
pub fn serve(program: &[OsString], args: Vec<OsString>) -> ExitCode {
    let (Some((executable, prefix)), [origin, dir, label, argv @ ..]) = (program.split_first(), &args[..]) else {
        eprintln!("fake-rsrs: this entry point is for installed scripts only");
        return ExitCode::from(BROKEN);
    };
    let served = Engine::open(Path::new(dir)).and_then(|engine| {
        if origin == FROM_SCRIPT && engine.world()?.launcher {
            let child = Command::new(executable).args(prefix).arg(FROM_LAUNCHER).args(&args[1..]).status();
            return Ok(child.map_err(Error::io(Path::new(executable)))?.code().unwrap_or(1));
        }
        let request = Request {
            via: label.to_string_lossy().into(),
            transport: Transport::Cli,
            argv: argv.iter().map(|arg| arg.to_string_lossy().into()).collect(),
            json: variables::json(),
            client_only: variables::client_only(),
        };
        run(&engine, &request)
    });
    match served {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            eprintln!("fake-rsrs: {error}");
            ExitCode::from(BROKEN)
        }
    }
}

fn run(engine: &Engine, request: &Request) -> Result<i32, Error> {
    let reply = engine.answer(request)?;
    std::thread::sleep(Duration::from_millis(reply.call.delay_ms));
    emit(&reply.call.stdout, &reply.call.stderr);
    if reply.starts_mcp { mcp::serve(engine, request) } else { Ok(reply.call.exit) }
}

/// Write errors are dropped: a caller that has closed its pipes has stopped listening.
pub fn emit(stdout: &str, stderr: &str) {
    let _ = io::stderr().write_all(stderr.as_bytes());
    let _ = io::stdout().write_all(stdout.as_bytes()).and_then(|()| io::stdout().flush());
}
