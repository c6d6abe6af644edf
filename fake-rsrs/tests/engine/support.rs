//! A fake engine installed in a temporary folder.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use fake_rsrs::{Call, Engine, Fault, FaultKind, Memory, Operation, Request, Setup, Transport};
use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_fake-rsrs");
pub const MARKER: &str = "debris7q2x";
pub const CANARY: &str = "3f9a1c42-7b0e-4d55-9a31-6c2e8f40b7d1";
pub const STORE: &[&str] = &["remember", "Invoices are sent on Fridays", "--importance", "important", "--json"];
pub const RECALL: &[&str] = &["recall", "canary", "--titles", "--json"];

pub struct Fake {
    pub engine: Engine,
    pub home: PathBuf,
    script: PathBuf,
    pub dir: TempDir,
}

/// The exit code and output of a finished command.
pub struct Finished {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(command: &mut Command) -> Finished {
        let output = command.output().unwrap();
        Finished {
            exit: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {}{}", self.stdout, self.stderr))
    }
}

pub fn memory(title: &str, content: &str) -> Memory {
    Memory { title: title.into(), content: content.into(), ..Memory::default() }
}

pub fn canary() -> Memory {
    Memory {
        id: Some(CANARY.into()),
        score: Some(0.712),
        ..memory(
            "Lighthouse deploys go through the canary pool first",
            "Lighthouse deploys go through the canary pool first, then wait ten minutes.",
        )
    }
}

pub fn always(kind: FaultKind) -> Fault {
    Fault { on: None, call: None, after_store: false, kind }
}

pub fn on(operation: Operation, kind: FaultKind) -> Fault {
    Fault { on: Some(operation), ..always(kind) }
}

impl Fake {
    pub fn new(setup: Setup) -> Fake {
        let dir = TempDir::new().unwrap();
        let root = dir.path().join("it's a \"记忆\" $folder");
        let home = root.join("home");
        let script = root.join("bin/rsrs");
        let setup = Setup { home: home.clone(), debris_marker: MARKER.into(), ..setup };
        let engine = Engine::create(&root.join("engine"), &setup).unwrap();
        engine.install(&script, &[PROGRAM.into(), "__engine".into()], "on path").unwrap();
        Fake { engine, home, script, dir }
    }

    pub fn holding(memories: Vec<Memory>) -> Fake {
        Fake::new(Setup { memories, ..Setup::default() })
    }

    /// Returns an engine with these faults and the one memory `canary()`.
    pub fn faulty(faults: Vec<Fault>) -> Fake {
        Fake::new(Setup { memories: vec![canary()], faults, ..Setup::default() })
    }

    pub fn ready() -> Fake {
        Fake::faulty(Vec::new())
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.script);
        command.args(args).env_clear().stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Finished {
        Finished::of(&mut self.command(args))
    }

    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[&["--json"], args].concat()).json()
    }

    /// Calls the engine in this process, without waiting for the call's delay.
    pub fn ask(&self, args: &[&str]) -> Call {
        let request = Request {
            via: "core".into(),
            transport: Transport::Cli,
            argv: args.iter().map(|arg| arg.to_string()).collect(),
            json: false,
            client_only: false,
        };
        self.engine.answer(&request).unwrap().call
    }

    pub fn last_call(&self) -> Call {
        self.engine.journal().unwrap().pop().unwrap()
    }
}
