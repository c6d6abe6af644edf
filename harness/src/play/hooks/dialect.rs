//! The dialect of a described host. Its script writes each hook's input, and reads each hook's output.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::{Value, json};

use super::runner::{HookCall, Played};
use crate::host::{DescribedHost, Outcome, Reading, Unknowns, lost_output};
use crate::model::{Ending, Event, HookRun};
use crate::os::lock;
use crate::play::driver::{Order, Script};
use crate::sandbox::Sandbox;
use crate::text::shell_line;

pub(super) struct Dialect {
    host: &'static DescribedHost,
    script: Mutex<Script>,
    unknowns: Arc<Unknowns>,
}

/// A script's answer to `prepare`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with keys such as `stdin`")]
struct Preparation {
    /// A string is sent as it is, and any other value as JSON.
    #[serde(default)]
    stdin: Value,
    argv: Option<Vec<String>>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// The files that the host has written by now, such as a transcript.
    #[serde(default)]
    files: BTreeMap<PathBuf, String>,
}

impl Dialect {
    pub fn start(host: &'static DescribedHost, sandbox: &Sandbox, unknowns: Arc<Unknowns>) -> Played<Self> {
        Ok(Self { host, script: Mutex::new(Script::start(host, sandbox, unknowns.clone())?), unknowns })
    }

    /// Lets the script fill in `call`, and writes the host's files. Returns false if the host does not run the hook.
    pub fn complete(&self, call: &mut HookCall, sandbox: &Sandbox) -> Played<bool> {
        let mut script = lock(&self.script);
        let order = Order::Prepare { hook: self.host.facts_of(&call.hook), step: &call.step };
        let Some(preparation) = script.ask::<Option<Preparation>>(&order)? else { return Ok(false) };
        let Preparation { stdin, argv, cwd, env, files } = preparation;
        for (path, content) in files {
            if !path.starts_with(sandbox.world()) || path.components().any(|part| part.as_os_str() == "..") {
                let place = "is not an absolute path under the step's `home` or `project`";
                return Err(script.failure(&order, &format!("the file `{}` {place}", path.display())));
            }
            // With a read-only HOME the real host cannot write its files either, and it continues without.
            let _ = sandbox.write(&path, &content);
        }
        if argv.as_ref().is_some_and(Vec::is_empty) {
            return Err(script.failure(&order, "`argv` is empty"));
        }
        for (name, value) in &env {
            call.other_input += &format!("\n{name}={value}");
        }
        if let Some(argv) = &argv {
            call.other_input += &format!("\n$ {}", shell_line(argv));
        }
        call.stdin = match stdin {
            Value::Null => String::new(),
            Value::String(text) => text,
            other => other.to_string(),
        };
        let launch = &mut call.launch;
        launch.argv = argv.unwrap_or(std::mem::take(&mut launch.argv));
        launch.cwd.extend(cwd);
        launch.env.extend(env);
        if !launch.cwd.is_dir() {
            return Err(script.failure(&order, &format!("`cwd` is `{}`, which is no folder", launch.cwd.display())));
        }
        Ok(true)
    }

    /// Lets the script say what the host does with the output of `run`.
    pub fn read(&self, call: &HookCall, run: &mut HookRun) -> Played<Outcome> {
        let ending = &run.output.ending;
        let output = json!({
            "code": if let Ending::Exit(code) = ending { Some(code) } else { None },
            "timed_out": ending.overran(),
            "stdout": run.output.stdout,
            "stderr": run.output.stderr,
        });
        let order = Order::Read { hook: self.host.facts_of(&call.hook), step: &call.step, output };
        let reading: Option<Reading> = lock(&self.script).ask(&order)?;
        run.is_exit_code_accepted = Some(reading.as_ref().is_some_and(Reading::accepts_exit_code));
        Ok(match reading {
            Some(reading) => reading.into_outcome(self.host, &self.unknowns),
            None if Event::ALL.contains(&call.hook.event) => {
                Outcome { misread: lost_output(&run.output, &Outcome::NOTHING), ..Outcome::NOTHING }
            }
            None => Outcome::NOTHING,
        })
    }
}
