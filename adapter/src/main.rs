//! The `respire-adapter` program.

fn main() -> std::process::ExitCode {
    respire_adapter::run(std::env::args_os().skip(1).collect())
}
