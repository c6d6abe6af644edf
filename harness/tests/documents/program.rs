//! Running `respire-conform` on plugins and scenarios that a test has written.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_respire-conform");

pub fn conform(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    command.args(args).current_dir(folder).env("LANGUAGE", "en").env_remove("GITHUB_STEP_SUMMARY");
    command
}

/// The JSON report of a run, whatever its exit code is.
pub fn report(command: &mut Command) -> Value {
    let output = command.args(["--format", "json"]).output().unwrap();
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("there is no report: {}", String::from_utf8_lossy(&output.stderr)))
}

pub fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

/// Plays one turn on the plugin in `scratch/plugin`, in which the model calls the shell.
///
/// The rule `recall.reaches-model` passes if the plugin gives the model each of `texts`. The sandbox of a turn that
/// fails is kept inside `scratch`.
pub fn play_turn(scratch: &Path, host: &str, texts: &[&str]) -> Value {
    let checks: Vec<String> = texts.iter().map(|text| format!("{{ hears = {text:?} }}")).collect();
    let scenario = format!(
        "title = 'One turn'\n[[step]]\nsay = 'deploy pipeline'\ntool = 'rm notes.md'\nexpect.'recall.reaches-model' = [{}]\n",
        checks.join(", ")
    );
    write(&scratch.join("own/turn.toml"), &scenario);
    let args = ["--host", host, "plugin", "--scenarios", "own", "--only", "turn", "--seed", "1", "--keep"];
    report(conform(scratch, &args).env("TMPDIR", scratch))
}
