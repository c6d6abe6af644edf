//! A plugin installed in a temporary home folder whose path has a space, a quote and Chinese characters.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::thread::{self, JoinHandle};

use respire_adapter::{Program, package};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const ADAPTER: &str = env!("CARGO_BIN_EXE_respire-adapter");

pub struct Installed {
    pub home: PathBuf,
    pub root: PathBuf,
    _scratch: TempDir,
}

impl Installed {
    pub fn new(host: &str) -> Self {
        Self::with(host, &Program::Command(vec![ADAPTER.into()]))
    }

    pub fn with(host: &str, program: &Program) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().join("用户's $home");
        let root = home.join("plugin");
        package(host, &root, program).unwrap();
        // The PATH holds only these, so that no real engine can be found.
        fs::create_dir(home.join("tools")).unwrap();
        for tool in ["sh", "uname", "mkdir", "cp", "chmod", "mv", "sleep", "cat"] {
            let found = ["/bin", "/usr/bin"]
                .map(|folder| PathBuf::from(folder).join(tool))
                .into_iter()
                .find(|path| path.exists());
            symlink(found.unwrap(), home.join("tools").join(tool)).unwrap();
        }
        Self { home, root, _scratch: scratch }
    }

    /// Installs an engine that records its arguments and then runs `body`, in which `say NAME` prints an envelope.
    /// It answers `--version` with the contents of the file `version`.
    pub fn engine(&self, body: &str) {
        self.engine_at(".local/bin/rsrs", body);
    }

    pub fn engine_at(&self, path: &str, body: &str) {
        for entry in
            fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fake-rsrs/tests/envelopes")).unwrap().flatten()
        {
            let file: Value = serde_json::from_slice(&fs::read(entry.path()).unwrap()).unwrap();
            fs::write(self.home.join(entry.file_name()), format!("{}\n", file["envelope"])).unwrap();
        }
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let script = format!(
            "#!/bin/sh\ncd\nsay() {{ cat \"$1.json\"; }}\n[ \"$1\" = --version ] && echo \"rsrs $(cat version 2>&1)\" && exit\nprintf '%s|' \"$@\" >>calls\necho >>calls\n{body}\n"
        );
        // A child process writes the script. If this process had it open, another test's fork could keep it busy.
        let status = Command::new("/bin/sh").args(["-c", "printf %s \"$1\" >\"$0\""]).arg(&path).arg(script).status();
        assert!(status.unwrap().success());
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn calls(&self) -> String {
        fs::read_to_string(self.home.join("calls")).unwrap_or_default()
    }

    pub fn configure(&self, config: Value) {
        fs::write(self.root.join("respire.config.json"), format!("\u{feff}{config}\r\n")).unwrap();
    }

    /// The log of a host that has no data folder for the plugin.
    pub fn log(&self, host: &str) -> String {
        fs::read_to_string(self.home.join(format!(".rsrs/plugin-data/respire-{host}/hook.log"))).unwrap()
    }

    /// Reads the FIFO `alive` on a thread, which ends when every process that opened the FIFO has ended.
    pub fn watch_alive(&self) -> JoinHandle<String> {
        let path = self.home.join("alive");
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        thread::spawn(move || {
            let mut text = String::new();
            fs::File::open(path).unwrap().read_to_string(&mut text).unwrap();
            text
        })
    }

    pub fn shell(&self, command: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", command]).current_dir(&self.root).env_clear();
        shell.env("HOME", &self.home).env("PATH", self.home.join("tools")).env("KIMI_PLUGIN_ROOT", &self.root);
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        shell
    }

    /// Runs the hook that the Kimi manifest declares, which must exit 0, and returns what it printed.
    pub fn hook(&self, event: &str, payload: impl ToString) -> String {
        let manifest: Value = serde_json::from_slice(&fs::read(self.root.join("kimi.plugin.json")).unwrap()).unwrap();
        let hook = manifest["hooks"].as_array().unwrap().iter().find(|hook| hook["event"] == event).unwrap();
        let output = feed(&mut self.shell(hook["command"].as_str().unwrap()), &payload.to_string());
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn prompt(&self, session: &str, text: &str) -> String {
        self.hook("UserPromptSubmit", json!({"session_id": session, "prompt": [{"type": "text", "text": text}]}))
    }
}

/// Runs `command` with `input` on its stdin.
pub fn feed(command: &mut Command, input: &str) -> Output {
    let mut child = command.spawn().unwrap();
    // A launcher that gives up does not read its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}
