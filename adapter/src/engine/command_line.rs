//! The commands that are sent to the engine.
//!
//! The user's text is always passed as an argument, in a form that cannot be read as an option.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use semver::Version;
use serde::Deserialize;

use super::answers::{Health, Hit, InstructionFile, Recalled, Written, important_entries, lacks_model};
use super::discovery::{has_runtime, locate};
use super::envelope::{Answer, Envelope, NoAnswer, Status, rows};
use super::runtime::Runtime;
use crate::config::Config;
use crate::deadline::capture;
use crate::places::Places;

/// The flags that the engine looks for among all its arguments, even after `--`.
const GLOBAL_FLAGS: [&str; 5] = ["--json", "--client-only", "--direct", "--roots", "--host-rpc-stdio"];
/// The limit for `diary`. It is high because the engine applies it before trivial entries can be filtered out.
const DIARY_ROWS: &str = "200";

/// The way in which the engine is reached.
pub enum Engine {
    Program(PathBuf),
    Runtime(Runtime),
}

/// The reason why the engine cannot be called.
#[derive(Clone, Copy)]
pub enum Unreachable {
    Missing,
    /// The program would first download its Runtime. A hook's deadline would cut that off, and it does not resume.
    RuntimeNotDownloaded,
}

impl Engine {
    pub fn find(config: &Config, places: &Places, deadline: Instant) -> Result<Self, Unreachable> {
        if !config.runtime_url.is_empty() {
            return Runtime::reach(&config.runtime_url, places, deadline)
                .map(Self::Runtime)
                .ok_or(Unreachable::Missing);
        }
        let program = locate(config, places).ok_or(Unreachable::Missing)?;
        let may_download = !has_runtime(&program, places);
        let engine = Self::Program(program);
        if may_download && engine.would_download(deadline) {
            return Err(Unreachable::RuntimeNotDownloaded);
        }
        Ok(engine)
    }

    /// Returns whether the program has a separate Runtime, as it does from version 2, and none is running.
    /// Neither of the two calls starts a download.
    fn would_download(&self, deadline: Instant) -> bool {
        let Self::Program(program) = self else { return false };
        let Ok(output) = capture(Command::new(program).arg("--version"), deadline, |_| false) else { return false };
        let text = String::from_utf8_lossy(&output.stdout);
        let version = text.lines().find_map(|line| Version::parse(line.strip_prefix("rsrs ")?.split(' ').next()?).ok());
        if version.is_none_or(|version| version.major < 2) {
            return false;
        }
        let answer = self.call(&["--client-only", "status", "--json"], deadline);
        answer.is_ok_and(|envelope| envelope.first_error().contains("runtime_unavailable"))
    }

    pub fn health(&self, deadline: Instant) -> Health {
        Health::read(self.call(&["status", "--json"], deadline))
    }

    /// Returns whether the engine says that it has no embedding model at all.
    pub fn lacks_model(&self, deadline: Instant) -> bool {
        lacks_model(self.call(&["model", "engine", "--json"], deadline))
    }

    pub fn recall(&self, query: &str, limit: usize, deadline: Instant) -> Recalled {
        if let Self::Runtime(runtime) = self
            && let Some(answer) = runtime.recall(query, limit, deadline)
        {
            return Recalled::read_v1(answer);
        }
        let limit = limit.to_string();
        Recalled::read(
            self.call(&["recall", "--limit", &limit, "--titles", "--json", "--", &positional(query)], deadline),
        )
    }

    /// Returns the important memories that contain `keyword`, or `None` if the engine gave no usable answer.
    pub fn containing(&self, keyword: &str, deadline: Instant) -> Option<Vec<Hit>> {
        important_entries(
            self.call(&["diary", &format!("--contains={keyword}"), "--limit", DIARY_ROWS, "--json"], deadline),
        )
    }

    /// Returns the title and the content of a memory, or `None` if the engine does not give them.
    pub fn show(&self, id: &str, deadline: Instant) -> Option<String> {
        let envelope = self.call(&["show", "--json", "--", &positional(id)], deadline).ok()?;
        let entry = &envelope.details["entry"];
        Some(format!("{}\n{}", entry["title"].as_str()?, entry["content"].as_str()?))
    }

    /// Returns whether a write goes through the user's `pre-remember` hooks, such as a secret scanner.
    /// The program runs these hooks, and the Runtime does not.
    pub fn runs_veto_hooks(&self) -> bool {
        matches!(self, Self::Program(_))
    }

    pub fn remember(&self, fact: &str, title: &str, parent: Option<&str>, force: bool, deadline: Instant) -> Written {
        let title = format!("--title={title}");
        let fact = positional(fact);
        let mut arguments = vec!["remember", &title, "--importance", "important", "--json"];
        if force {
            arguments.push("--force");
        }
        if let Some(id) = parent {
            arguments.extend(["--parent", id]);
        }
        arguments.extend(["--", &fact]);
        Written::read(self.call(&arguments, deadline))
    }

    /// Returns what the engine reports about a host's instruction file.
    pub fn instruction_file(&self, target: &str, deadline: Instant) -> Option<InstructionFile> {
        let envelope = self.call(&["inject", "--targets", "--json"], deadline).ok()?;
        let row = rows(&envelope.details).find(|row| row["id"] == target)?;
        InstructionFile::deserialize(row).ok()
    }

    /// Asks the engine to write its rules for `target`, and returns whether the engine confirmed the write.
    pub fn inject(&self, target: &str, deadline: Instant) -> bool {
        self.call(&["inject", "--id", target, "--json"], deadline).is_ok_and(|envelope| envelope.status == Status::Ok)
    }

    /// Finds the installed program, and returns it with the command that starts its MCP server.
    pub fn with_mcp_server(config: &Config, places: &Places) -> Option<(Self, Command)> {
        let program = locate(config, places)?;
        let mut command = Command::new(&program);
        command.arg("mcp");
        Some((Self::Program(program), command))
    }

    fn call(&self, arguments: &[&str], deadline: Instant) -> Answer {
        let program = match self {
            Self::Program(program) => program,
            Self::Runtime(runtime) => return runtime.call(arguments, deadline),
        };
        let output =
            capture(Command::new(program).args(arguments), deadline, Envelope::ends).map_err(NoAnswer::NotStarted)?;
        Envelope::find(&output.stdout).ok_or(if output.finished { NoAnswer::Unreadable } else { NoAnswer::TimedOut })
    }
}

/// Returns `text` as a positional argument. A space is added if the engine would read the text as a flag.
fn positional(text: &str) -> String {
    if GLOBAL_FLAGS.contains(&text) { format!(" {text}") } else { text.to_owned() }
}
