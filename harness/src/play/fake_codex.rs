//! A fake `codex` program, which stands in for the model behind a background review.
//!
//! As `codex app-server` it follows a script: it reads the turn from the rollout file, asks for one recall and for the
//! policy, and finds nothing to store.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::host::Host;
use crate::model::Observed;
use crate::os::write_script;
use crate::sandbox::{Noted, Sandbox};
use crate::text::shell_line;

/// The hidden argument with which this program runs as the fake `codex`.
pub const COMMAND: &str = "__reviewer";
/// How long a stalled review takes. This is twice as long as a plugin may delay a turn.
const STALL_MS: u64 = 4000;
/// The file that says whether reviews stall. They do if it is not empty.
const STALL_FILE: &str = "review-stalls";
const THREAD: &str = "review";
const REVIEW_RESULT: &str = r#"{"result":"nothing-to-store","ids":[]}"#;

/// The ways in which arguments or a thread's settings switch hooks off. Quotes and spaces are left out.
const WITHOUT_HOOKS: [&str; 5] =
    ["disablehooks", "disableplugins", "hooks=false", "plugins=false", "ignore-user-config"];

/// The agent that a plugin has started for a review.
pub enum Reviewer {
    /// The plugin has started no second copy of its host.
    None,
    WithoutHooks,
    /// The agent runs the plugin's hooks, with this environment.
    RunsHooks(BTreeMap<String, String>),
}

impl Reviewer {
    /// Reads the line that the fake `codex` recorded for a review.
    pub fn noted(note: &str, host: &dyn Host) -> Self {
        if !host.info().programs.contains(&"codex") {
            return Self::None;
        }
        serde_json::from_str(note).map_or(Self::WithoutHooks, Self::RunsHooks)
    }

    /// Returns what is observed of a turn in a reviewer that runs no hooks.
    pub fn turn_without_hooks(&self) -> Observed {
        let withheld = matches!(self, Self::None).then(|| "the plugin's review starts no copy of the host".to_owned());
        Observed { hooks: Some(Vec::new()), withheld, ..Observed::default() }
    }
}

/// Puts the fake `codex` on the sandbox's PATH.
pub fn install(sandbox: &Sandbox) -> io::Result<()> {
    let paths = [sandbox.notes(Noted::Reviews), sandbox.top.join(STALL_FILE), sandbox.home.join(".codex/sessions")];
    let words = [std::env::current_exe()?, COMMAND.into()].into_iter().chain(paths);
    let start = shell_line(words.map(|word| word.display().to_string()));
    write_script(&sandbox.bin().join("codex"), &format!("exec {start} \"$@\""))
}

/// Sets whether the reviews from now on stall.
pub fn set_stalling(sandbox: &Sandbox, stalls: bool) -> io::Result<()> {
    std::fs::write(sandbox.top.join(STALL_FILE), if stalls { "yes" } else { "" })
}

/// Returns how long the model waits before it answers a review.
pub fn stall(sandbox: &Sandbox) -> Duration {
    stall_in(&sandbox.top.join(STALL_FILE))
}

fn stall_in(stall_file: &Path) -> Duration {
    Duration::from_millis(if stall_file.metadata().is_ok_and(|metadata| metadata.len() > 0) { STALL_MS } else { 0 })
}

/// Runs this process as `codex`. `args` are the three paths that [`install`] passes, and then the arguments of `codex`.
pub fn serve(args: &[OsString]) -> ExitCode {
    let [notes, stall_file, sessions, words @ ..] = args else { return ExitCode::FAILURE };
    let codex = FakeCodex { notes: notes.into(), stall: stall_in(stall_file.as_ref()), sessions: sessions.into() };
    let arguments: String = words.iter().map(|word| word.to_string_lossy()).collect();
    let has_argument = |wanted: &str| words.iter().any(|word| word == wanted);
    let served = if has_argument("--version") {
        writeln!(io::stdout(), "codex-cli 0.0.0")
    } else if has_argument("app-server") {
        codex.serve_app_server(arguments, io::stdin().lock(), io::stdout())
    } else {
        codex.begin_review(&arguments).and_then(|()| writeln!(io::stdout(), "{REVIEW_RESULT}"))
    };
    if served.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

struct FakeCodex {
    /// The file in which each review is recorded.
    notes: PathBuf,
    stall: Duration,
    /// The folder with the rollout files, in which Codex stores its conversations.
    sessions: PathBuf,
}

impl FakeCodex {
    /// Records a review, and stalls if the step asks for that. `settings` is all that the plugin has configured.
    ///
    /// The record is this process's environment, if a real Codex would run the plugin's hooks in it.
    fn begin_review(&self, settings: &str) -> io::Result<()> {
        let settings = settings.replace([' ', '"', '\\'], "").replace(':', "=").replace("disable=", "disable");
        let env: BTreeMap<String, String> = std::env::vars().collect();
        let home = env.get("CODEX_HOME").cloned().or(env.get("HOME").map(|home| format!("{home}/.codex")));
        let has_plugins = home.is_some_and(|home| self.sessions.parent() == Some(Path::new(&home)));
        let runs_hooks = has_plugins && !WITHOUT_HOOKS.iter().any(|setting| settings.contains(setting));
        let note = format!("{}\n", json!(runs_hooks.then_some(env)));
        std::fs::OpenOptions::new().create(true).append(true).open(&self.notes)?.write_all(note.as_bytes())?;
        std::thread::sleep(self.stall);
        Ok(())
    }

    /// Answers the client's messages. One server counts as one review, from its first turn on.
    fn serve_app_server(&self, mut settings: String, input: impl BufRead, mut output: impl Write) -> io::Result<()> {
        // The tool calls that the turn has still to make, the next one last.
        let mut calls = Vec::new();
        let mut tool = Value::Null;
        let mut has_begun = false;
        let mut send = |message: Value| writeln!(output, "{message}");
        for line in input.lines() {
            let message: Value = serde_json::from_str(&line?).unwrap_or_default();
            let method = message["method"].as_str();
            let params = &message["params"];
            if let Some(method) = method
                && let Some(id) = message.get("id")
            {
                send(json!({"id": id, "result": self.result_of(method, params)}))?;
            }
            if method == Some("thread/start") {
                settings.push_str(&params["config"].to_string());
                tool = params["dynamicTools"][0]["name"].clone();
            }
            let starts_turn = method == Some("turn/start");
            if starts_turn {
                if !has_begun {
                    has_begun = true;
                    self.begin_review(&settings)?;
                }
                calls.clear();
                if !tool.is_null() {
                    calls.push(json!({"command": "prompt", "args": []}));
                    calls.push(json!({"command": "recall", "args": ["this turn"]}));
                }
            }
            // The turn moves on when it starts, and with each answer to one of its tool calls.
            let is_answer = method.is_none() && message.get("id").is_some();
            if !starts_turn && !is_answer {
                continue;
            }
            if let Some(arguments) = calls.pop() {
                let params = json!({"threadId": THREAD, "tool": tool, "arguments": arguments});
                send(json!({"id": format!("call-{}", calls.len()), "method": "item/tool/call", "params": params}))?;
            } else {
                let item = json!({"type": "agentMessage", "text": REVIEW_RESULT});
                send(json!({"method": "item/completed", "params": {"threadId": THREAD, "item": item}}))?;
                let turn = json!({"id": THREAD, "status": "completed"});
                send(json!({"method": "turn/completed", "params": {"threadId": THREAD, "turn": turn}}))?;
            }
        }
        Ok(())
    }

    fn result_of(&self, method: &str, params: &Value) -> Value {
        match method {
            "config/read" => json!({"config": {"mcp_servers": {}}}),
            "thread/read" => json!({"thread": {"id": params["threadId"], "modelProvider": "mock"}}),
            "thread/turns/list" => {
                let turns = self.turns(params["threadId"].as_str().unwrap_or_default());
                let skipped = params["cursor"].as_str().and_then(|cursor| cursor.parse().ok()).unwrap_or(0_usize);
                let limit = params["limit"].as_u64().map_or(turns.len(), |limit| limit as usize);
                let page: Vec<_> = turns.iter().rev().skip(skipped).take(limit).collect();
                let next = Some(skipped.saturating_add(page.len())).filter(|next| *next < turns.len());
                json!({"data": page, "nextCursor": next.map(|next| next.to_string())})
            }
            "thread/start" => json!({"thread": {"id": THREAD}}),
            "turn/start" => json!({"turn": {"id": THREAD, "status": "inProgress"}}),
            _ => json!({}),
        }
    }

    /// Returns the turns of a session, oldest first. In a rollout file, a `turn_context` line comes before the messages
    /// of its turn.
    fn turns(&self, session: &str) -> Vec<Value> {
        let mut files = WalkDir::new(&self.sessions).into_iter().flatten();
        let rollout = files.find(|file| file.file_name().to_string_lossy().ends_with(&format!("-{session}.jsonl")));
        let text = rollout.and_then(|file| std::fs::read_to_string(file.path()).ok()).unwrap_or_default();
        let mut turns: Vec<(Value, Vec<Value>)> = Vec::new();
        for line in text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
            let payload = &line["payload"];
            let text = &payload["content"][0]["text"];
            if line["type"] == "turn_context" && turns.last().is_none_or(|(id, _)| *id != payload["turn_id"]) {
                turns.push((payload["turn_id"].clone(), Vec::new()));
            }
            let item = match payload["role"].as_str() {
                Some("user") => json!({"type": "userMessage", "content": [{"type": "text", "text": text}]}),
                Some("assistant") => json!({"type": "agentMessage", "text": text}),
                _ => continue,
            };
            if let Some((_, items)) = turns.last_mut() {
                items.push(item);
            }
        }
        turns.into_iter().map(|(id, items)| json!({"id": id, "status": "completed", "items": items})).collect()
    }
}
