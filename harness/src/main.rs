//! The program's entry point. This is the only file that uses the adapter, which `--reference` tests as a plugin.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use respire_adapter::Program;
use respire_conform::{cli, engine, play, verify, worker};

/// The hidden argument with which this program runs as the reference adapter.
const ADAPTER_COMMAND: &str = "__adapter";

fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().collect();
    // This same program also runs as the engine, the plugin and the worker, so nothing else has to be installed.
    match args.get(1).and_then(|word| word.to_str()) {
        Some(engine::COMMAND) => engine::serve(&args),
        Some(ADAPTER_COMMAND) => respire_adapter::run(args[2..].to_vec()),
        Some(play::fake_codex::COMMAND) => play::fake_codex::serve(&args[2..]),
        Some(worker::WORKER_COMMAND) => worker::work(verify::answer),
        _ => cli::main(args, package_reference),
    }
}

/// Writes the reference plugin for `host` into `folder`. Its hooks run this program.
fn package_reference(host: &str, folder: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let program = vec![std::env::current_exe()?.into(), ADAPTER_COMMAND.into()];
    Ok(respire_adapter::package(host, folder, &Program::Command(program))?)
}
