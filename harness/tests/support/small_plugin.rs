//! A small Kimi plugin whose only hook is a shell script.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::json;
use tempfile::TempDir;

use super::{Report, conform, report};

/// A hook that recalls with the first text part of the prompt, and prints the titles.
pub const RECALLS: &str = r#"
prompt=$(sed -n 's/.*"prompt":\[{"type":"text","text":"\([^"]*\)".*/\1/p')
rsrs recall --titles --json -- "$prompt" | grep -o '"title":"[^"]*"' | cut -d'"' -f4
"#;
/// A hook that expects the prompt as a string, which Kimi never sends.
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

    /// Writes the manifest, with this command and timeout for the prompt hook.
    pub fn declare(&self, command: &str, timeout: u32) {
        let hooks = [json!({"event": "UserPromptSubmit", "command": command, "timeout": timeout})];
        self.write("kimi.plugin.json", &json!({"name": "small", "version": "1.0.0", "hooks": hooks}).to_string());
    }

    pub fn write(&self, name: &str, content: &str) -> PathBuf {
        write(&self.folder.join(name), content)
    }

    /// Writes a file beside the plugin's folder.
    pub fn write_beside(&self, name: &str, content: &str) -> PathBuf {
        write(&self.scratch.path().join(name), content)
    }

    pub fn conform(&self, args: &[&str]) -> Command {
        let mut command = conform(args);
        command.arg(&self.folder).current_dir(self.scratch.path());
        command
    }

    pub fn report(&self, args: &[&str]) -> Report {
        report(&mut self.conform(args))
    }
}

fn write(path: &Path, content: &str) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
    path.to_owned()
}
