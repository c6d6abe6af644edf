//! What happened in one scenario, as plain data. Judging is a pure function of a [`Transcript`].
//!
//! Times are Unix milliseconds, because the engine's journal is written by other processes.

use std::collections::BTreeSet;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use fake_rsrs::Operation;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Event, LibraryChange, ModelCommand, OfferedTool, ToolResult};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    /// One record for each step, in order. There are fewer if the play was stopped early.
    pub steps: Vec<StepRecord>,
    /// Why the play was stopped early, if it was.
    pub cut_short: Option<String>,
    /// Files that the plugin made, changed or removed.
    pub written: Vec<WrittenFile>,
    /// Things that the host's contract leaves unknown and that this play had to assume.
    pub unknowns: BTreeSet<String>,
    pub plugin_cpu_seconds: f64,
    /// The sandbox's folder, which is different in every play.
    pub sandbox: String,
}

/// What happened in one step.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct StepRecord {
    pub session: String,
    pub began_ms: u64,
    pub ended_ms: u64,
    pub observed: Observed,
    pub calls: Vec<EngineCall>,
    pub library: LibraryChange,
    /// What the scripted model did after the turn, in a step with `follow`.
    pub model_commands: Vec<ModelCommand>,
    pub log: LogState,
    /// Command lines of processes that outlived the step.
    pub orphans: Vec<String>,
    /// Package-manager commands that the plugin ran.
    pub installs: Vec<String>,
    /// The requests for this computer that went to the proxy instead.
    pub proxied: Vec<String>,
    /// How often the plugin started a second agent to review the turn.
    pub reviews: usize,
    /// Set when the plugin was stopped for filling its folders.
    pub overflow: Option<String>,
}

/// What a host showed of one action.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Observed {
    /// Plugin text that is new to the model in this step.
    pub seen: Vec<Seen>,
    /// The part of that text that stays in the conversation, on a host where the rest is gone at the next prompt.
    pub kept: Vec<String>,
    /// The plugin's own tools that the model could call in this turn.
    pub offered: Vec<OfferedTool>,
    /// What the model got back, if the action was a call of such a tool.
    pub returned: Option<ToolResult>,
    /// `None` where hook runs cannot be observed.
    pub hooks: Option<Vec<HookRun>>,
    /// The runs of hooks on events outside a turn, such as PreCompact. The invariants do not judge them.
    pub other_hooks: Vec<HookRun>,
    /// Whether the compaction before this step took place.
    pub compaction: Option<Delivery>,
    /// Why the host stopped running the plugin's hooks.
    pub distrust: Option<String>,
    /// Why the host refused the plugin on installing or importing it.
    pub refusal: Option<String>,
    /// What the plugin needs of its host that the host's driver lacks.
    pub unsupported: Option<String>,
    /// Why the host did not ask the plugin about this prompt.
    pub withheld: Option<String>,
    /// `None` if there was no prompt, or if the plugin answered it.
    pub prompt: Option<Delivery>,
    /// Whether the plugin answered a request to store by itself, so that the model was not asked.
    pub is_answered_by_plugin: bool,
    pub tool: Option<Delivery>,
    /// When the model was first asked. Later engine calls belong to the end of the turn.
    pub model_asked_ms: Option<u64>,
    /// How often a Stop hook made the host continue the turn.
    pub continuations: u32,
    pub server: Option<ServerRun>,
}

/// Whether a prompt reached the model, or a tool call reached its tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Delivery {
    Delivered,
    Blocked(String),
}

/// A piece of plugin text that the model got.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Seen {
    pub source: Source,
    /// The plugin's own text.
    pub text: String,
    /// The same text with what the host puts around it.
    pub framed: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// A system prompt or start skill.
    Manifest,
    Start,
    Prompt,
    Tool,
    Reminder,
    /// Printed during an earlier turn and delivered with this one.
    Late,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct HookRun {
    pub event: Event,
    /// The host's own name for the event, on a host that is described in a folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_event: Option<String>,
    pub command: String,
    pub payload: String,
    pub began_ms: u64,
    pub took_ms: u64,
    pub limit_ms: u64,
    /// Whether the host waits for the hook.
    pub awaited: bool,
    pub output: Output,
    /// Set if the host ignored, cut or changed what the hook printed, and says how.
    pub misread: Option<String>,
    /// Whether such a host took the exit code for a reply, and not for a failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_exit_code_accepted: Option<bool>,
    /// A shell command that runs this hook again; only with `--keep`.
    pub replay: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Output {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Exit(i32),
    Signal(i32),
    /// Still running at the host's limit.
    TimedOut,
    /// Exited, but a child held its output open until the host's limit.
    PipesHeld,
    /// Still running when the harness stopped waiting, before the host's limit.
    Abandoned,
    /// Ended by the harness for printing without end.
    Flooded,
    NotStarted(String),
    /// A callback threw this into the host that imported it.
    Threw(String),
}

/// One request to the engine, in terms that fit any engine, beside the raw request and answer.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct EngineCall {
    pub at_ms: u64,
    pub delay_ms: u64,
    pub operation: Operation,
    /// The place of the installation that was called.
    pub via: String,
    pub request: Vec<String>,
    /// The query or the content.
    pub text: String,
    pub title: String,
    pub important: bool,
    pub forced: bool,
    pub hits: Vec<String>,
    /// Matches that the engine held back at the plugin's wish, because this session was given them before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub already_served: Vec<String>,
    pub candidates: Vec<String>,
    pub committed: Option<String>,
    /// The messages that a capture stored, or a commit archived.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<Captured>,
    pub fault: Option<String>,
    pub exit: i32,
    pub answer: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Captured {
    pub role: String,
    pub text: String,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct LogState {
    /// Size of the largest `hook.log`, if there is one.
    pub bytes: Option<u64>,
    pub new_lines: Vec<String>,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct WrittenFile {
    /// Relative to the sandbox, or absolute if it lies outside.
    pub path: String,
    /// Relative to the plugin's root, if inside it.
    pub in_plugin: Option<String>,
    /// Relative to the user's project, if inside it.
    pub in_project: Option<String>,
    /// Whether the file came with the plugin.
    pub shipped: bool,
    /// Which of the scenario's secrets it holds.
    pub secrets: Vec<String>,
}

/// One session with a declared MCP server, or with a tool server.
#[derive(Debug, Default, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ServerRun {
    pub command: String,
    /// Why no tool result came back.
    pub failure: Option<String>,
    pub result: Option<String>,
    /// The server reported an error through the protocol.
    pub reported_error: bool,
    /// The first line on stdout that was not JSON-RPC.
    pub stray_output: Option<String>,
    pub stderr: String,
    /// `None` if it never started, or was still running after being told to end.
    pub ending: Option<Ending>,
    /// The host started no MCP server. `failure` says why.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub never_started: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<ToolAnswer>,
}

/// One call of an operation in a tool server's OpenAPI document.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ToolAnswer {
    pub name: String,
    pub began_ms: u64,
    pub ended_ms: u64,
    /// `None` if no answer came; the body then says why.
    pub status: Option<u16>,
    pub body: String,
    pub is_json: bool,
    /// By its status, or by an `error` in its body.
    pub is_error: bool,
}

impl HookRun {
    /// A callback that has begun, and has so far done nothing wrong.
    pub fn begun(event: Event, command: String, began_ms: u64, limit_ms: u64) -> Self {
        Self {
            event,
            host_event: None,
            command,
            payload: String::new(),
            began_ms,
            took_ms: 0,
            limit_ms,
            awaited: true,
            output: Output { ending: Ending::Exit(0), stdout: String::new(), stderr: String::new() },
            misread: None,
            is_exit_code_accepted: None,
            replay: None,
        }
    }

    /// Returns the name of its event, as its host writes it.
    pub fn event_name(&self) -> &str {
        self.host_event.as_deref().unwrap_or(self.event.name())
    }
}

impl EngineCall {
    /// A call that has just arrived. The caller fills in the rest.
    pub fn arriving(operation: Operation, at_ms: u64) -> Self {
        Self {
            at_ms,
            delay_ms: 0,
            operation,
            via: String::new(),
            request: Vec::new(),
            text: String::new(),
            title: String::new(),
            important: false,
            forced: false,
            hits: Vec::new(),
            already_served: Vec::new(),
            candidates: Vec::new(),
            committed: None,
            messages: Vec::new(),
            fault: None,
            exit: 0,
            answer: String::new(),
        }
    }

    /// Whether the engine refused the call for its arguments.
    pub fn is_usage_error(&self) -> bool {
        self.operation == Operation::Usage && self.exit != 0
    }
}

impl Ending {
    /// Whether the hook ran into the host's time limit.
    pub fn overran(&self) -> bool {
        matches!(self, Self::TimedOut | Self::PipesHeld)
    }
}

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Self {
        status.code().map_or(Self::Signal(status.signal().unwrap_or_default()), Self::Exit)
    }
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exit(code) => write!(f, "exit {code}"),
            Self::Signal(signal) => write!(f, "killed by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
            Self::PipesHeld => f.write_str("exited, but a child held its output open"),
            Self::Abandoned => f.write_str("still running"),
            Self::Flooded => f.write_str("stopped because it printed too much"),
            Self::NotStarted(why) => write!(f, "not started: {why}"),
            Self::Threw(error) => write!(f, "threw into the host: {error}"),
        }
    }
}

impl StepRecord {
    pub fn hooks(&self) -> &[HookRun] {
        self.observed.hooks.as_deref().unwrap_or_default()
    }

    /// The runs of all hooks, on the events of a turn and on the others.
    pub fn all_hooks(&self) -> impl Iterator<Item = &HookRun> {
        self.hooks().iter().chain(&self.observed.other_hooks)
    }

    /// Everything from these sources that the model newly saw.
    pub fn text_from(&self, sources: &[Source]) -> String {
        let wanted = self.observed.seen.iter().filter(|seen| sources.contains(&seen.source));
        wanted.map(|seen| seen.text.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// What the plugin said in answer to this step's prompt.
    pub fn answer(&self) -> String {
        self.text_from(&[Source::Prompt])
    }

    /// All plugin text that came with this step's prompt, whatever event it was printed for.
    pub fn context(&self) -> String {
        self.text_from(&[Source::Start, Source::Prompt, Source::Late])
    }

    pub fn calls_to(&self, operation: Operation) -> impl Iterator<Item = &EngineCall> {
        self.calls.iter().filter(move |call| call.operation == operation)
    }

    /// The calls made before the model was asked.
    pub fn prompt_calls(&self) -> impl Iterator<Item = &EngineCall> {
        self.calls.iter().filter(|call| self.observed.model_asked_ms.is_none_or(|asked| call.at_ms <= asked))
    }

    /// The hook that was running when `call` arrived.
    pub fn hook_behind(&self, call: &EngineCall) -> Option<&HookRun> {
        self.hooks().iter().rfind(|hook| (hook.began_ms..=hook.began_ms + hook.took_ms).contains(&call.at_ms))
    }
}
