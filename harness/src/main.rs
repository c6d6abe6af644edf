//! The program. Only this file knows the adapter, which it lends to `--reference`.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use respire_adapter::Program;
use respire_conform::{cli, engine, play, verify, worker};

const ADAPTER_COMMAND: &str = "__adapter";

fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().collect();
    // Sandboxes run this same program as their engine, plugin and worker, so nothing else need be installed.
    match args.get(1).and_then(|word| word.to_str()) {
        Some(engine::COMMAND) => engine::serve(&args),
        Some(ADAPTER_COMMAND) => respire_adapter::run(args[2..].to_vec()),
        Some(play::fake_codex::COMMAND) => play::fake_codex::serve(&args[2..]),
        Some(worker::WORKER_COMMAND) => worker::work(verify::try_named_cases),
        _ => cli::main(args, package_reference),
    }
}

fn package_reference(host: &str, folder: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let program = vec![std::env::current_exe()?.into(), ADAPTER_COMMAND.into()];
    Ok(respire_adapter::package(host, folder, &Program::Command(program))?)
}
