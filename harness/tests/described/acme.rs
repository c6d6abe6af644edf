//! A small described host, and a plugin for it.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use tempfile::TempDir;

use crate::support::{Report, conform, report};

/// The host passes the prompt as plain text, and gives the model what a hook prints.
const FILES: [(&str, &str); 3] = [
    (
        "host/host.toml",
        r#"id = "acme"
name = "Acme"
evidence = "source"
host_version = "1"
kind = "commands"
script = "host.mjs"
protocol = 1
marker_files = ["prompt.sh"]
install_in = ".acme"

[events]
said = "prompt"
done = "stop"

[commands]
cwd = "plugin"

[promises]
store = "none"
"#,
    ),
    (
        "host/host.mjs",
        r#"import * as fs from "node:fs";
import { asked, callback, importPlugin, seen, serve, unknown } from "./protocol.mjs";

const hookFor = (event, file) => ({ event, command: `sh ${file}`, timeout_ms: 5000 });
serve({
  inspect: ({ root }) => ({
    hooks: [hookFor("said", "prompt.sh"), ...(fs.existsSync(`${root}/stop.sh`) ? [hookFor("done", "stop.sh")] : [])],
  }),
  prepare: ({ step }) => ({ stdin: step.prompt, env: { AGAIN: String(step.continued) } }),
  read: ({ output }) => (output.code === 7 ? { block: output.stdout } : { context: output.stdout }),
});
"#,
    ),
    ("plugin/prompt.sh", r#"rsrs recall --titles --json -- "$(cat)" | grep -o '"title":"[^"]*"' | cut -d'"' -f4"#),
];

pub struct Acme(TempDir);

impl Acme {
    pub fn new() -> Self {
        let acme = Self(TempDir::new().unwrap());
        for (file, text) in FILES {
            acme.write(file, text);
        }
        acme
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    pub fn with(self, file: &str, find: &str, put: &str) -> Self {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(find), "{file} lacks {find:?}");
        self.write(file, &text.replace(find, put));
        self
    }

    /// The same host, changed so that it imports `index.mjs`. `turn` is the body of the method of that name.
    pub fn importing(turn: &str) -> Self {
        let methods = format!(
            "inspect: () => ({{}}),\nasync load({{ root }}) {{ this.plugin = await importPlugin(`${{root}}/index.mjs`); }},\n\
             async turn({{ prompt }}) {{ {turn} }},\n  prepare:"
        );
        Self::new()
            .with("host/host.toml", "\"commands\"", "\"imports\"")
            .with("host/host.toml", "[events]\nsaid = \"prompt\"\ndone = \"stop\"\n\n[commands]\ncwd = \"plugin\"", "")
            .with("host/host.mjs", "  prepare:", &methods)
    }

    pub fn conform(&self, args: &[&str]) -> Command {
        let mut command = conform(args);
        command.current_dir(self.0.path());
        command
    }

    /// The command that plays one scenario on this host.
    pub fn playing(&self, scenario: &str) -> Command {
        self.conform(&["--host", "host", "plugin", "--only", scenario])
    }

    pub fn play(&self, scenario: &str) -> Report {
        report(&mut self.playing(scenario))
    }
}
