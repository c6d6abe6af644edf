//! A run of the good plugin or of a variant, with a fixed seed and a PATH that the test controls.

use std::process::Command;
use std::sync::LazyLock;

use crate::support::good_plugin::Package;
use crate::support::{Report, conform, report};

/// A short PATH. It saves much time, as every run links all programs on PATH and asks a version manager for Python.
static PATH: LazyLock<String> = LazyLock::new(|| {
    let python = output_of("python3", &["-Sc", "import os, sys; print(os.path.dirname(sys.executable))"]);
    let node = output_of("node", &["-p", "path.dirname(process.execPath)"]);
    // Either folder may be `/usr/bin`, which has an older copy of the other program.
    if python == "/usr/bin" { format!("{node}:/usr/bin:/bin") } else { format!("{python}:{node}:/usr/bin:/bin") }
});

fn output_of(program: &str, args: &[&str]) -> String {
    let output = Command::new(program).args(args).output().unwrap_or_else(|_| panic!("these tests need {program}"));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

pub fn play(package: &Package, host: &str, options: &[&str]) -> Report {
    play_with_bun(package, host, options, false)
}

/// Plays the package with a working `bun` on PATH if `bun` is true, and else without, whatever the machine has.
pub fn play_with_bun(package: &Package, host: &str, options: &[&str], bun: bool) -> Report {
    let bun_folder = tempfile::tempdir().unwrap();
    let program = which::which(if bun { "bun" } else { "false" }).expect("this test needs `bun` on PATH");
    std::os::unix::fs::symlink(program, bun_folder.path().join("bun")).unwrap();
    if let Ok(old_python) = which::which("python3.9") {
        std::os::unix::fs::symlink(old_python, bun_folder.path().join("python3.9")).unwrap();
    }

    let mut command = conform(&["--host", host, "--seed", "1"]);
    command.arg(package.path()).args(options);
    command.env("PATH", format!("{}:{}", bun_folder.path().display(), *PATH));
    if host == "pi" {
        command.arg("--host-program").arg(which::which("pi").expect("this test needs `pi` on PATH"));
    }
    report(&mut command)
}
