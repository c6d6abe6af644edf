//! The model behind a background review. For Codex it is a scripted `codex app-server`, which reads the turn from the
//! rollout file, asks for one recall and for the policy, and finds nothing to store.

use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::os::write_script;
use crate::sandbox::{Noted, Sandbox};
use crate::text::shell_line;

pub const COMMAND: &str = "__reviewer";
/// Twice as long as a turn may be held.
const STALL_MS: u64 = 4000;
const STALL_MARK: &str = "review-stalls";
const THREAD: &str = "review";
const VERDICT: &str = r#"{"result":"nothing-to-store","ids":[]}"#;

pub fn install(sandbox: &Sandbox) -> io::Result<()> {
    let paths = [sandbox.notes(Noted::Reviews), sandbox.top.join(STALL_MARK), sandbox.home.join(".codex/sessions")];
    let words = [std::env::current_exe()?, COMMAND.into()].into_iter().chain(paths);
    let start = shell_line(words.map(|word| word.display().to_string()));
    write_script(&sandbox.bin().join("codex"), &format!("exec {start} \"$@\""))
}

pub fn set_stalling(sandbox: &Sandbox, stalls: bool) -> io::Result<()> {
    std::fs::write(sandbox.top.join(STALL_MARK), if stalls { "yes" } else { "" })
}

/// How long the model is silent before it answers.
pub fn stall(sandbox: &Sandbox) -> Duration {
    stall_by(&sandbox.top.join(STALL_MARK))
}

fn stall_by(mark: &Path) -> Duration {
    Duration::from_millis(if mark.metadata().is_ok_and(|mark| mark.len() > 0) { STALL_MS } else { 0 })
}

/// `args` is the paths that [`install`] gives, then the arguments of `codex`.
pub fn serve(args: &[OsString]) -> ExitCode {
    let [notes, mark, sessions, words @ ..] = args else { return ExitCode::FAILURE };
    let reviewer = Reviewer { notes: notes.into(), stall: stall_by(mark.as_ref()), sessions: sessions.into() };
    let given = |wanted: &str| words.iter().any(|word| word == wanted);
    let served = if given("--version") {
        writeln!(io::stdout(), "codex-cli 0.0.0")
    } else if given("app-server") {
        reviewer.converse(io::stdin().lock(), io::stdout())
    } else {
        reviewer.begin().and_then(|()| writeln!(io::stdout(), "{VERDICT}"))
    };
    if served.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

struct Reviewer {
    notes: PathBuf,
    stall: Duration,
    sessions: PathBuf,
}

impl Reviewer {
    fn begin(&self) -> io::Result<()> {
        std::fs::OpenOptions::new().create(true).append(true).open(&self.notes)?.write_all(b"review\n")?;
        std::thread::sleep(self.stall);
        Ok(())
    }

    /// A review counts once the model is asked, however many turns of this one server it takes.
    fn converse(&self, input: impl BufRead, mut output: impl Write) -> io::Result<()> {
        let (mut calls, mut tool, mut begun) = (Vec::new(), Value::Null, false);
        for line in input.lines() {
            let message: Value = serde_json::from_str(&line?).unwrap_or_default();
            let (method, params) = (message["method"].as_str(), &message["params"]);
            let mut say = |message: Value| writeln!(output, "{message}");
            if let (Some(method), Some(id)) = (method, message.get("id")) {
                say(json!({"id": id, "result": self.result_of(method, params)}))?;
            }
            match method {
                Some("thread/start") => tool = params["dynamicTools"][0]["name"].clone(),
                Some("turn/start") => {
                    if !std::mem::replace(&mut begun, true) {
                        self.begin()?;
                    }
                    let script =
                        [json!({"command": "prompt", "args": []}), json!({"command": "recall", "args": ["this turn"]})];
                    calls = script.into_iter().filter(|_| !tool.is_null()).collect();
                }
                _ => {}
            }
            // The turn moves on when it starts, and with each answer to one of its tool calls.
            if method != Some("turn/start") && (method.is_some() || message.get("id").is_none()) {
                continue;
            }
            if let Some(arguments) = calls.pop() {
                let params = json!({"threadId": THREAD, "tool": tool, "arguments": arguments});
                say(json!({"id": format!("call-{}", calls.len()), "method": "item/tool/call", "params": params}))?;
            } else {
                let item = json!({"type": "agentMessage", "text": VERDICT});
                say(json!({"method": "item/completed", "params": {"threadId": THREAD, "item": item}}))?;
                let turn = json!({"id": THREAD, "status": "completed"});
                say(json!({"method": "turn/completed", "params": {"threadId": THREAD, "turn": turn}}))?;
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

    /// Oldest first. In a rollout file, a `turn_context` line comes before the messages of its turn.
    fn turns(&self, session: &str) -> Vec<Value> {
        let mut files = WalkDir::new(&self.sessions).into_iter().flatten();
        let rollout = files.find(|file| file.file_name().to_string_lossy().ends_with(&format!("-{session}.jsonl")));
        let text = rollout.and_then(|file| std::fs::read_to_string(file.path()).ok()).unwrap_or_default();
        let mut turns: Vec<(Value, Vec<Value>)> = Vec::new();
        for line in text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
            let (payload, text) = (&line["payload"], &line["payload"]["content"][0]["text"]);
            if line["type"] == "turn_context" && turns.last().is_none_or(|(id, _)| *id != payload["turn_id"]) {
                turns.push((payload["turn_id"].clone(), Vec::new()));
            }
            let item = match payload["role"].as_str() {
                Some("user") => json!({"type": "userMessage", "content": [{"type": "text", "text": text}]}),
                Some("assistant") => json!({"type": "agentMessage", "text": text}),
                _ => continue,
            };
            turns.last_mut().into_iter().for_each(|(_, items)| items.push(item.clone()));
        }
        turns.into_iter().map(|(id, items)| json!({"id": id, "status": "completed", "items": items})).collect()
    }
}
