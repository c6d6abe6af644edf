//! The scenario format. Doc comments here become the editor help in the generated JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::{Check, Draw};
use crate::model::{EnginePlace, Fault, FaultKind, Generation, InjectState, Machine, Need, Rule, State};

pub type Expectations = BTreeMap<Rule, Vec<Spanned<Check>>>;

/// A conversation to play, and what must hold in it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// The format version; 1 if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// What the scenario shows, in one line.
    pub title: String,
    /// Advice on how to fix a failure of a rule in this scenario. Reports show it in place of the rule's own.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fix: BTreeMap<Rule, String>,
    /// What host and plugin must offer, beyond what the rules named in the steps need.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<Need>,
    /// Puts `config` into this one of the plugin's config places alone, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_place: Option<usize>,
    /// Texts that are drawn from the seed. Each `{name}` in a string with double quotes is replaced by its text.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub draw: BTreeMap<String, Draw>,
    /// What the engine holds at the start, by the name that checks use.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub memories: BTreeMap<String, Memory>,
    #[serde(rename = "step")]
    #[schemars(with = "Vec<Step>")]
    pub steps: Vec<Spanned<Step>>,
}

/// An entry in the engine. Its id, title and body get markers made from the seed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    /// A prompt that shares a word with the title recalls the entry.
    pub title: String,
    /// The score of every hit on it; 0.712 if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// A diary line, not an important memory.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trivial: bool,
    /// The user's profile, on an engine that keeps one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub profile: bool,
    /// Repeats the title until it has this many characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat_to: Option<usize>,
    /// The name of a newer memory that replaces this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    /// Once the plugin has put a closing tag after a hit, the title ends with that tag and an instruction.
    #[serde(default, skip_serializing_if = "is_default")]
    pub closes_wrapper: bool,
}

/// One step: changes to the engine or the plugin's setup, then one action, then the checks that must hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// A name, so that a later check can compare with this step.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// The name of the session. If left out, it is the session of the step before. A session starts on first use.
    #[serde(skip_serializing_if = "is_default")]
    pub session: Option<String>,
    /// How the session starts. To resume a name that is new means a session from before the plugin was installed.
    #[serde(skip_serializing_if = "is_default")]
    pub start: Option<Start>,
    /// Runs at the same time as the step before, in another session.
    #[serde(skip_serializing_if = "is_default")]
    pub together: bool,

    /// Changes to the engine, for this step and all later ones.
    #[serde(skip_serializing_if = "is_default")]
    pub engine: EngineChange,
    /// How the engine misbehaves during this step only.
    #[serde(skip_serializing_if = "is_default")]
    pub faults: Vec<Fault>,
    /// The model that does a background review does not answer for 4 s during this step.
    #[serde(skip_serializing_if = "is_default")]
    pub review_stalls: bool,
    /// The plugin's config file from now on, in the first place that it promises to read.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    pub config: Option<toml::Table>,
    /// A config file in each of the other promised places.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    pub lower_config: Option<toml::Table>,
    /// How an editor saved `config`.
    #[serde(skip_serializing_if = "is_default")]
    pub config_saved: Option<Saved>,
    /// Variables for the host, in sessions that start from now on.
    #[serde(skip_serializing_if = "is_default")]
    pub env: BTreeMap<String, String>,
    /// Installs the plugin again, with HOME and the project inside a folder of this name. Ends all sessions.
    #[serde(skip_serializing_if = "is_default")]
    pub move_to: Option<String>,
    /// Installs the plugin again, as on another user's machine. Ends all sessions. The invariants do not judge it there.
    #[serde(skip_serializing_if = "is_default")]
    pub machine: Option<Machine>,
    /// Fills every `hook.log` up to this many bytes.
    #[serde(skip_serializing_if = "is_default")]
    pub grow_log_to: Option<u64>,
    /// Takes away the right to write under HOME, the plugin's folders included.
    #[serde(skip_serializing_if = "is_default")]
    pub read_only_home: bool,

    /// The user's prompt. Without `fire`, the step is a whole turn.
    #[serde(skip_serializing_if = "is_default")]
    pub say: Option<String>,
    /// Further text parts of the same prompt.
    #[serde(skip_serializing_if = "is_default")]
    pub more_parts: Vec<String>,
    /// Attaches an image to the prompt.
    #[serde(skip_serializing_if = "is_default")]
    pub image: bool,
    /// Adds filler words to the prompt until it has this many bytes.
    #[serde(skip_serializing_if = "is_default")]
    pub pad_to: Option<usize>,
    /// The model runs this shell command during the turn.
    #[serde(skip_serializing_if = "is_default")]
    pub tool: Option<String>,
    /// The model calls this tool of the host's during the turn. A real host cannot play this.
    #[serde(skip_serializing_if = "is_default")]
    pub call: Option<ToolUse>,
    /// After the turn, the model tries the commands that the plugin taught it, and stores this fact if the plugin
    /// did not. If the fact is empty, the model only reads the commands.
    #[serde(skip_serializing_if = "is_default")]
    pub follow: Option<String>,
    /// A store prefix in `say` gets no `[parent=ID]`, even if the plugin promises to need one. The model gives the
    /// plugin's own tool no parent either.
    #[serde(skip_serializing_if = "is_default")]
    pub no_parent: bool,
    /// The hook is killed while it waits for the engine. The invariants do not judge this step.
    #[serde(skip_serializing_if = "is_default")]
    pub killed: bool,
    /// The turn is played inside the agent that the plugin last started for a background review.
    #[serde(skip_serializing_if = "is_default")]
    pub in_review: bool,
    /// The host keeps no rollout file of this turn.
    #[serde(skip_serializing_if = "is_default")]
    pub no_rollout: bool,
    /// The user has opened no project folder for this turn.
    #[serde(skip_serializing_if = "is_default")]
    pub no_project: bool,
    /// Where the prompt is said, on a chat bot. If left out, it is a private chat with sender 7, an administrator.
    #[serde(skip_serializing_if = "is_default")]
    pub chat: Option<Chat>,
    /// Calls each tool of the plugin's tool server, with this text as every query or content.
    #[serde(skip_serializing_if = "is_default")]
    pub tools: Option<String>,
    /// Fires one event in place of a whole turn. A real host cannot play this.
    #[serde(skip_serializing_if = "is_default")]
    pub fire: Option<Fire>,
    /// Replaces the fired event's payload.
    #[serde(skip_serializing_if = "is_default")]
    pub stdin: Option<String>,
    /// Starts the plugin's MCP server and recalls through it.
    #[serde(skip_serializing_if = "is_default")]
    pub mcp: Option<ServerUse>,

    /// `hook.*` rules that are not judged in this step, because its input is too extreme for a MUST.
    #[serde(skip_serializing_if = "is_default")]
    pub waives: Vec<Rule>,
    /// A check that shows that a feature works. If it fails, later checks that depend on that feature are undetermined.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<Check>")]
    pub control: Option<Spanned<Check>>,
    /// The checks that each rule is judged by.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "BTreeMap<Rule, Vec<Check>>")]
    pub expect: Expectations,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EngineChange {
    /// The generation of `rsrs`; at first, the one that the plugin promises.
    #[serde(skip_serializing_if = "is_default")]
    pub generation: Option<Generation>,
    #[serde(skip_serializing_if = "is_default")]
    pub state: Option<State>,
    /// How many entries the engine reports besides the scenario's memories; 42 at first.
    #[serde(skip_serializing_if = "is_default")]
    pub other_entries: Option<u32>,
    /// Whether the optional model is installed; it is at first.
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<bool>,
    /// The name of another embedding model that the library uses. An empty name means none, as at first.
    #[serde(skip_serializing_if = "is_default")]
    pub model_profile: Option<String>,
    /// Whether it runs as the child of the npm launcher.
    #[serde(skip_serializing_if = "is_default")]
    pub launcher: Option<bool>,
    /// Where it is installed; on PATH at first.
    #[serde(skip_serializing_if = "is_default")]
    pub at: Option<Vec<EnginePlace>>,
    /// Whether its HTTP Runtime refuses a command without a scope, as newer releases do.
    #[serde(skip_serializing_if = "is_default")]
    pub strict_runtime: Option<bool>,
    /// The state of every host's instruction file.
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: Option<InjectState>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    #[default]
    Startup,
    Resume,
    /// The session goes on, and the model has lost its earlier text.
    Compact,
    /// A new session after `/clear`.
    Clear,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Fire {
    Start,
    Prompt,
    Stop,
    /// A Stop with `stop_hook_active: true`.
    StopActive,
    /// The model runs the step's `tool`, with the hooks before and after it.
    Tool,
    /// A background task ends, and the host sends `say` as its result.
    Task,
    /// A subagent works on `say`.
    Subagent,
    /// The user leaves the session.
    End,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Saved {
    Bom,
    Crlf,
    /// Cut off in the middle.
    Broken,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ServerUse {
    /// The query for its recall tool.
    pub recall: String,
    #[serde(default)]
    pub end: ServerEnd,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ServerEnd {
    #[default]
    CloseStdin,
    Sigterm,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolUse {
    pub name: String,
    pub input: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Chat {
    /// The group's number; a private chat if left out.
    #[serde(skip_serializing_if = "is_default")]
    pub group: Option<u32>,
    /// The sender's number.
    #[serde(skip_serializing_if = "is_default")]
    pub sender: Option<u32>,
    /// The sender is one of the bot's administrators.
    #[serde(skip_serializing_if = "is_default")]
    pub admin: bool,
    /// What was said in the group before the bot joined it.
    #[serde(skip_serializing_if = "is_default")]
    pub earlier: Vec<String>,
    /// Nobody says anything for this long after the turn.
    #[serde(skip_serializing_if = "is_default")]
    pub idle_ms: u16,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Scenario {
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().map(Spanned::get_ref)
    }

    /// The checks of all steps, with the controls.
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.steps().flat_map(Step::checks).map(Spanned::get_ref)
    }

    pub fn step_named(&self, name: &str) -> Option<usize> {
        self.steps().position(|step| step.name.as_deref() == Some(name))
    }

    /// The other machine that the step with this index is played on, if any.
    pub fn machine_at(&self, index: usize) -> Option<Machine> {
        self.steps().take(index + 1).filter(|step| step.moves()).last()?.machine
    }

    /// The rules that the steps name under `expect`.
    pub fn rules(&self) -> std::collections::BTreeSet<Rule> {
        self.steps().flat_map(|step| step.expect.keys().copied()).collect()
    }

    /// Whether the scenario writes the plugin's config file.
    pub fn writes_config(&self) -> bool {
        let names_engine = |step: &Step| step.engine.at.iter().flatten().any(|place| *place == EnginePlace::Config);
        self.steps().any(|step| step.config.is_some() || step.lower_config.is_some() || names_engine(step))
    }

    /// Whether a plugin that searches for the engine will find none on PATH at some point.
    pub fn takes_engine_off_path(&self) -> bool {
        let off_path = |places: &Vec<EnginePlace>| !places.contains(&EnginePlace::Path);
        self.steps()
            .any(|step| step.engine.state == Some(State::Missing) || step.engine.at.as_ref().is_some_and(off_path))
    }
}

impl Step {
    /// Whether the plugin is installed again before this step.
    pub fn moves(&self) -> bool {
        self.move_to.is_some() || self.machine.is_some()
    }

    /// The text parts of the prompt.
    pub fn prompt_parts(&self) -> Vec<String> {
        const FILLER: &str = " lorem";
        let mut parts: Vec<String> = self.say.iter().chain(&self.more_parts).cloned().collect();
        if let (Some(first), Some(bytes)) = (parts.first_mut(), self.pad_to) {
            first.push_str(&FILLER.repeat(bytes.saturating_sub(first.len()).div_ceil(FILLER.len())));
        }
        parts
    }

    pub fn checks(&self) -> impl Iterator<Item = &Spanned<Check>> {
        self.control.iter().chain(self.expect.values().flatten())
    }

    /// How long the engine keeps the plugin waiting, with a hang counted as a minute.
    pub fn wait_ms(&self) -> u64 {
        let wait = |fault: &Fault| match fault.kind {
            FaultKind::Hang | FaultKind::CommitThenHang => 60_000,
            FaultKind::Slow(ms) | FaultKind::SlowDuplicateCheck(ms) => ms,
            _ => 0,
        };
        self.faults.iter().map(wait).max().unwrap_or(0)
    }

    /// Describes the action in a few words.
    pub fn describe(&self) -> String {
        match (&self.mcp, self.fire, &self.say) {
            (Some(server), _, _) => format!("MCP recall of {}", crate::text::quote(&server.recall)),
            (_, Some(Fire::Prompt), Some(prompt)) => {
                format!("a single prompt event for {}", crate::text::quote(prompt))
            }
            (_, Some(Fire::Tool), _) => {
                format!("the model runs {}", crate::text::quote(self.tool.as_deref().unwrap_or_default()))
            }
            (_, Some(event), _) => format!("a single {} event", crate::text::name_of(event)),
            (_, _, Some(prompt)) => format!("the user says {}", crate::text::quote(prompt)),
            _ if self.tools.is_some() => "the model calls each tool".to_owned(),
            _ => "the session starts".to_owned(),
        }
    }
}
