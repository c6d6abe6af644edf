//! The `respire-conform` command, as the tests start it.

use assert_cmd::Command;
use respire_conform::model::Finding;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_respire-conform");

/// The command with these arguments, in English, and without the variables by which CI changes its output.
pub fn conform(args: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).env("LANGUAGE", "en");
    command.args(args).env_remove("CLICOLOR_FORCE").env_remove("GITHUB_STEP_SUMMARY");
    command
}

/// The command that a finding gives for playing its scenario again.
pub fn rerun(finding: &Finding) -> Command {
    let words = shlex::split(finding.rerun.as_ref().unwrap()).unwrap();
    let mut command = conform(&[]);
    command.args(&words[1..]);
    command
}

/// Runs the command and returns its output.
pub fn stdout(command: &mut Command) -> String {
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

/// Runs the command, checks its exit code, and returns its error output.
pub fn stderr(command: &mut Command, exit_code: i32) -> String {
    let finished = command.assert().code(exit_code);
    String::from_utf8(finished.get_output().stderr.clone()).unwrap()
}
