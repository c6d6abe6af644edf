//! A small Kimi plugin to point the command at, and ways to run it.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Recalls with the first text part of the prompt, and prints the titles.
pub const RECALLS: &str = r#"
prompt=$(sed -n 's/.*"prompt":\[{"type":"text","text":"\([^"]*\)".*/\1/p')
rsrs recall --titles --json -- "$prompt" | grep -o '"title":"[^"]*"' | cut -d'"' -f4
"#;
/// Takes only a string for the prompt, which Kimi never sends.
pub const DEAF: &str = r#"
prompt=$(sed -n 's/.*"prompt":"\([^"]*\)".*/\1/p')
[ -z "$prompt" ] || rsrs recall --titles --json -- "$prompt"
"#;

pub struct Plugin {
    pub scratch: TempDir,
    pub folder: PathBuf,
}

impl Plugin {
    pub fn with_hook(script: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let plugin = Self { folder: scratch.path().join("我的 plugin"), scratch };
        plugin.write("hook.sh", script);
        plugin.declare("sh ./hook.sh", 20);
        plugin.write("respire-conform.toml", "[promises]\nend_of_turn = \"nothing\"\n");
        plugin
    }

    pub fn declare(&self, command: &str, timeout: u32) {
        let hooks = [json!({"event": "UserPromptSubmit", "command": command, "timeout": timeout})];
        self.write("kimi.plugin.json", &json!({"name": "small", "version": "1.0.0", "hooks": hooks}).to_string());
    }

    pub fn write(&self, name: &str, content: &str) -> PathBuf {
        write(&self.folder.join(name), content)
    }

    /// A file beside the plugin's folder.
    pub fn write_beside(&self, name: &str, content: &str) -> PathBuf {
        write(&self.scratch.path().join(name), content)
    }

    pub fn conform(&self, args: &[&str]) -> Command {
        let mut command = conform(args);
        command.arg(&self.folder).current_dir(self.scratch.path());
        command
    }

    pub fn report(&self, args: &[&str]) -> (i32, Value) {
        report(self.conform(args))
    }
}

fn write(path: &Path, content: &str) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
    path.to_owned()
}

pub fn conform(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_respire-conform"));
    command.args(args).env_remove("CLICOLOR_FORCE").env_remove("GITHUB_STEP_SUMMARY");
    command
}

/// The exit code and the JSON report.
pub fn report(mut command: Command) -> (i32, Value) {
    let output = command.args(["--format", "json"]).output().unwrap();
    let report = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("no report: {}", String::from_utf8_lossy(&output.stderr)));
    (output.status.code().unwrap(), report)
}

pub fn results(report: &Value) -> &[Value] {
    report["results"].as_array().unwrap()
}

pub fn verdicts<'a>(report: &'a Value, rule: &str) -> Vec<&'a str> {
    results(report)
        .iter()
        .filter(|result| result["rule"] == rule)
        .map(|result| result["verdict"].as_str().unwrap())
        .collect()
}

pub fn stdout(mut command: Command) -> String {
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}
