//! The interface of a host that imports its plugins as modules. A script, called the driver, emulates such a host.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Map, Value};

use super::{InstalledPlugin, Unknowns};
use crate::os::Question;

/// The answers that the harness needs from a host that imports its plugins.
pub trait ImportingHost: Sync {
    fn driver(&self) -> &'static Driver;

    /// Returns the host's own JSON file for the plugin's settings. This is the config place `host-file`.
    fn config_file(&self, _installed: &InstalledPlugin) -> Option<PathBuf> {
        None
    }

    /// Returns the variables that the host adds to its own environment.
    fn env(&self, _installed: &InstalledPlugin) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    /// Returns the `setup` value that the driver gets when it starts.
    ///
    /// `options` holds the scenario's settings for the config place `options`. They have the common key names, and this
    /// method translates them to the host's names. If the plugin's promises need them, `options` also holds
    /// `runtime_url` and `review_model_url`.
    fn setup(&self, installed: &InstalledPlugin, options: Map<String, Value>, unknowns: &Unknowns) -> Value;
}

/// The script that emulates an importing host.
pub struct Driver {
    /// The interpreters that can run the driver. The first one that this machine has is used.
    pub interpreters: &'static [Interpreter],
    /// The name and source of each file. The first file is run. The other files and the interpreter's protocol module
    /// are written beside it. A described host has none here, because its script is in its own folder.
    pub files: &'static [(&'static str, &'static str)],
    /// Whether one process serves all sessions. Otherwise each session has its own process.
    pub shared: bool,
}

/// A program that runs drivers.
#[derive(Debug, Clone, Copy)]
pub struct Interpreter {
    pub program: &'static str,
    pub options: &'static [&'static str],
    /// The oldest supported version, as major and minor number.
    pub oldest: (u32, u32),
    /// The name and source of the module through which a driver talks to the harness.
    pub protocol: (&'static str, &'static str),
}

impl Driver {
    /// Returns the first usable interpreter in the folder `tools`. The error says why the last one is not usable.
    pub fn interpreter(&self, tools: &Path) -> Result<&'static Interpreter, String> {
        let mut last_error = String::new();
        for interpreter in self.interpreters {
            match interpreter.check(tools) {
                Ok(()) => return Ok(interpreter),
                Err(why) => last_error = why,
            }
        }
        Err(last_error)
    }
}

impl Interpreter {
    /// Bun. Without `--no-install`, it would download any package that it cannot find.
    pub const BUN: Self = Self { program: "bun", options: &["--no-install"], oldest: (1, 4), ..Self::NODE };
    pub const NODE: Self = Self {
        program: "node",
        options: &[],
        oldest: (20, 6),
        protocol: ("protocol.mjs", include_str!("../../drivers/protocol.mjs")),
    };
    pub const PYTHON: Self = Self {
        program: "python3",
        options: &[],
        oldest: (3, 9),
        protocol: ("protocol.py", include_str!("../../drivers/protocol.py")),
    };

    /// Returns the command that runs `script`.
    pub fn command(&self, script: &Path) -> Vec<String> {
        let words = [&self.program].into_iter().chain(self.options).map(|word| (*word).to_owned());
        words.chain([script.display().to_string()]).collect()
    }

    fn check(&self, tools: &Path) -> Result<(), String> {
        let program = self.program;
        let (major, minor) = self.oldest;
        let version =
            Question::start(Command::new(tools.join(program)).arg("--version").env_clear()).and_then(Question::answer);
        let found = match &version {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => "none is on PATH".to_owned(),
            Err(cause) => format!("the one on PATH does not run ({cause})"),
            Ok(version) if version_in(version) >= Some(self.oldest) => return Ok(()),
            Ok(version) => format!("the one on PATH is `{version}`"),
        };
        Err(format!("this host's plugins need `{program}` {major}.{minor} or newer, and {found}"))
    }
}

fn version_in(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    numbers.next().zip(numbers.next())
}
