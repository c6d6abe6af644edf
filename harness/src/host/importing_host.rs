//! What a host that imports its plugins tells the harness. A driver process stands in for it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Map, Value};

use super::{InstalledPlugin, Unknowns};
use crate::os::Question;

pub trait ImportingHost: Sync {
    fn driver(&self) -> &'static Driver;

    /// The host's own JSON file for the plugin's settings, for the config place `host-file`.
    fn config_file(&self, _site: &InstalledPlugin) -> Option<PathBuf> {
        None
    }

    /// What the host adds to its own environment.
    fn env(&self, _site: &InstalledPlugin) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    /// What the driver is told at its start, as `setup`. `options` holds what the scenario set for the config place
    /// `options`, under the common keys' names; this is where they get the host's own. As the plugin's promises call
    /// for them, it also holds `runtime_url` and `review_model_url`.
    fn setup(&self, installed: &InstalledPlugin, options: Map<String, Value>, unknowns: &Unknowns) -> Value;
}

pub struct Driver {
    /// The first that this machine has is used.
    pub interpreters: &'static [Interpreter],
    /// Names and sources. The first is run, with the others and the interpreter's protocol module beside it.
    pub files: &'static [(&'static str, &'static str)],
    /// One process serves every session. Otherwise each session has its own.
    pub shared: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Interpreter {
    pub program: &'static str,
    pub options: &'static [&'static str],
    pub oldest: (u32, u32),
    pub protocol: (&'static str, &'static str),
}

impl Driver {
    /// The one to use of the programs in the folder `tools`, or why the last will not do either.
    pub fn interpreter(&self, tools: &Path) -> Result<&'static Interpreter, String> {
        let mut complaint = String::new();
        for interpreter in self.interpreters {
            match interpreter.check(tools) {
                Ok(()) => return Ok(interpreter),
                Err(why) => complaint = why,
            }
        }
        Err(complaint)
    }
}

impl Interpreter {
    /// Left to itself, Bun downloads a package that it cannot find.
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

    fn check(&self, tools: &Path) -> Result<(), String> {
        let (program, (major, minor)) = (self.program, self.oldest);
        let said =
            Question::start(Command::new(tools.join(program)).arg("--version").env_clear()).and_then(Question::answer);
        let found = match &said {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => "none is on PATH".to_owned(),
            Err(cause) => format!("the one on PATH does not run ({cause})"),
            Ok(said) if version_in(said) >= Some(self.oldest) => return Ok(()),
            Ok(said) => format!("the one on PATH is `{said}`"),
        };
        Err(format!("this host's plugins need `{program}` {major}.{minor} or newer, and {found}"))
    }
}

fn version_in(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    numbers.next().zip(numbers.next())
}
