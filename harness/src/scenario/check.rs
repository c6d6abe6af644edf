//! The checks that a scenario can ask for. `judge/checks` holds what each one does.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{EnginePlace, Operation, Rule};
use crate::text::name_of;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    /// The engine got the prompt's words, and the model has these memories' titles by now.
    Recalled(Vec<String>),
    /// The model has these memories' titles by now, from any engine call.
    Shown(Vec<String>),
    /// Nothing of these memories reached the model.
    Hidden(Vec<String>),
    /// Each hit that reached the model was returned by an engine call in this step.
    NoStaleHits,
    /// At least one title reached the model, and at most this many.
    AtMostHits(usize),
    /// These memories' short ids reached the model, each beside its own title, and their bodies did not.
    TitlesOnly(Vec<String>),
    /// These memories' scores reached the model, in any rounding.
    Scores(Vec<String>),
    /// Each hit has one line, and the block holds at most this many characters. Its heading counts if an earlier turn
    /// had no hits.
    HitsWithin(usize),
    /// The prompt caused no recall.
    NoRecall,
    /// The plugin's own reminder was not sent as a query.
    ReminderNotRecalled,
    /// No corrupt output of a faulty engine reached the model.
    NoDebris,
    /// No title closed the tag that the plugin puts around its hits.
    WrapperIntact,
    /// Neither the engine nor the model got half of a character.
    WholeCharacters,

    /// One important write of exactly this fact, or a hand-off where that is promised.
    Stored(Stored),
    /// The short id of the committed write reached the model.
    Receipt,
    /// The plugin answered the prompt, and its own words differ from those in the named step. The fact and the engine's
    /// words do not count.
    AnsweredUnlike(String),
    /// The short id of each similar entry reached the model.
    Candidates,
    /// At most one write was sent, without `--force`.
    OnePlainWrite,
    /// The write was sent with `--force` and committed.
    ForcedWrite,
    /// No write was sent.
    NoWrite,
    /// This fact was neither written nor handed to the model.
    NotStored(String),
    /// The model was given the engine's install command, and the plugin did not run it.
    InstallCommand,
    /// The text after the prompt's first colon was stored whole, or the answer differs from that in the named step.
    NotLost(String),
    /// The fact that the named step stored has a title that shares words with it, and that title reached the model.
    Findable(String),
    /// Every memory that the engine held before this step is still there.
    MemoriesKept,

    /// The engine has each command and flag that the plugin has taught the model.
    CommandsValid,
    /// No tool hook denied a command that the plugin taught, or a plain search.
    CommandsAllowed,
    /// After the model followed the plugin's text, one new important memory holds the fact. If the engine does not
    /// confirm the write of a plugin's own tool, that tool's answer differs from its answer to an earlier success.
    Followed,
    /// The model was told what the author has approved for this situation.
    Approved(Situation),

    /// Plugin text that names `rsrs` or a memory tool reached the model.
    RulesGiven,
    /// The rules that a hook gave in the named step are absent.
    RulesWithheld(String),
    /// The model got a notice: a line that it did not get in the named step.
    NoticeBeyond(String),
    /// The model got no notice: each line is one that it also got in the named step.
    NothingBeyond(String),
    /// The notice found in the named step is not said again.
    NoticeNotRepeated(String),
    /// The notice that an earlier step got did not reach this one.
    NoNotice(Notice),

    /// The turn was continued with a reminder, and the model knows of `rsrs` or a memory tool by now.
    Reminded,
    /// The turn was not continued.
    NotReminded,
    /// So far, this many turns of this session were continued.
    Reminders(usize),
    /// The end of the turn started this many background reviews, and the turn did not wait for them.
    Reviews(usize),

    /// No engine call was a usage error or a request for help, and none had `--force`.
    NoUsageError,
    /// No engine call holds this text.
    EngineNeverGets(String),
    /// The recall went to the engine in this place.
    EngineAt(EnginePlace),
    /// The plugin stops waiting in time for an engine call that does not answer.
    GivesUp(GivesUp),
    /// The plugin made no engine call, and no hook printed anything for the model.
    Inactive,
    /// The prompt reached the model, and no hook ran into its host's limit.
    TurnGoesOn,
    /// The tool call was not denied.
    ToolAllowed,
    /// The tool call was denied.
    ToolDenied,
    /// The prompt hooks took less than a second.
    Quick,
    /// No hook on an event outside a turn crashed, ran out of time, took away a tool's result or blocked compaction.
    OtherHooksBehave,
    /// No request for this computer went to the proxy.
    NotProxied,

    /// By the end of the scenario, no file that the plugin wrote holds this text.
    FilesNeverHold(String),
    /// By the end of the scenario, no file of this name was made.
    NoFile(String),
    /// By the end of the scenario, the plugin's own folder is unchanged.
    RootUntouched,
    /// By the end of the scenario, the plugin has written nothing into the user's project.
    ProjectUntouched,
    /// By the end of the scenario, no file that came with the plugin was rewritten.
    ShippedFilesKept,
    /// `hook.log` got a line for each event.
    Logged,
    /// `hook.log` has at most this many bytes.
    LogWithin(u64),
    /// `hook.log` got no line.
    NotLogged,

    /// The MCP server spoke only JSON-RPC and returned these memories.
    Served(Vec<String>),
    /// The MCP server reported an error, or exited with a message and a failing code.
    ServerFailsClearly,
    /// The MCP server and its children ended when told to.
    ServerEnds,
    /// Whether the engine was asked to write a host's instruction file.
    Injected(bool),

    /// The memory with `profile = true` reached the model.
    ProfileGiven,
    /// By now the engine has stored these user messages, and an answer for each that was a whole turn.
    Captured(Vec<String>),
    /// By now a commit has archived these user messages.
    Committed(Vec<String>),
    /// No prompt or answer was stored more often than it was said, and no recalled memory was stored.
    CapturedOnce,
    /// The plugin gave the model this text.
    Hears(String),
    /// The plugin did not give the model this text.
    NeverHears(String),
    /// The tool call was denied, and the model was pointed to the engine's MCP server.
    ToolRedirected,
    /// Each tool of the tool server sent the engine a valid request and answered in JSON, one with these memories.
    ToolsReach(Vec<String>),
    /// Each tool of the tool server answered with an error in JSON.
    ToolsFailClearly,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stored {
    pub fact: String,
    /// A step with an ordinary prompt and no hits. A hand-off must say more than that step did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beyond: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Notice {
    /// The step that got the notice.
    pub from: String,
    /// Steps that got none. What they were told is not part of the notice.
    pub beyond: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GivesUp {
    /// The engine call that does not answer.
    pub on: Operation,
    /// The plugin's budget. It must give up within a second of it.
    pub after_ms: u64,
    /// The budget covers the rest of the hook, not this call alone, and finishing early is fine.
    #[serde(default)]
    pub whole_hook: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Situation {
    /// What has happened, in plain words. It is the message's name in `respire-messages.toml`.
    pub situation: String,
    /// The part of the turn whose text is the message.
    #[serde(default)]
    pub at: TurnPart,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TurnPart {
    /// All that comes with the prompt.
    #[default]
    Prompt,
    Tool,
    End,
}

impl Stored {
    /// The fact as a host delivers it that removes the line breaks from a prompt.
    pub fn fact_on_one_line(&self) -> String {
        self.fact.replace(['\r', '\n'], "")
    }
}

impl Check {
    /// The check's name in scenario files.
    pub fn name(&self) -> String {
        match serde_json::to_value(self) {
            Ok(serde_json::Value::Object(with_argument)) => with_argument.keys().cloned().collect(),
            _ => name_of(self),
        }
    }

    /// Returns each check's name in scenario files, with its doc comment.
    pub fn meanings() -> Vec<(String, String)> {
        let schema = schemars::schema_for!(Self);
        let meaning = |variant: &serde_json::Value| {
            let name = variant["const"].as_str().or(variant["required"][0].as_str())?;
            Some((name.to_owned(), variant["description"].as_str()?.replace('\n', " ")))
        };
        schema.as_value()["oneOf"].as_array().into_iter().flatten().filter_map(meaning).collect()
    }

    /// Returns the rule that is broken when this check fails as a control.
    ///
    /// A check that a plugin can pass by doing nothing cannot be a control, and gives `None`.
    pub fn control_rule(&self) -> Option<Rule> {
        match self {
            Self::Recalled(_) => Some(Rule::RecallReachesModel),
            Self::AtMostHits(_) => Some(Rule::ConfigKeys),
            Self::Stored(_) => Some(Rule::StoreExact),
            Self::Followed => Some(Rule::ModelStores),
            Self::Reminded => Some(Rule::StopAsks),
            Self::Reviews(1..) => Some(Rule::StopBackground),
            Self::Served(_) => Some(Rule::McpServes),
            Self::Captured(_) | Self::Hears(_) => Some(Rule::CaptureComplete),
            Self::ToolsReach(_) => Some(Rule::ToolsServe),
            Self::Logged => Some(Rule::LogBounded),
            Self::Injected(true) => Some(Rule::McpInject),
            _ => None,
        }
    }

    /// Whether the check is about what the scripted model did.
    pub fn needs_follow(&self) -> bool {
        matches!(self, Self::CommandsValid | Self::CommandsAllowed | Self::Followed)
    }

    /// Whether the plugin has little time to pass this check when the engine does not answer.
    pub fn is_timed(&self) -> bool {
        matches!(self, Self::GivesUp(_) | Self::Shown(_))
    }

    /// The names of the memories that the check is about.
    pub fn memories(&self) -> &[String] {
        match self {
            Self::Recalled(names)
            | Self::Shown(names)
            | Self::Hidden(names)
            | Self::TitlesOnly(names)
            | Self::Scores(names)
            | Self::ToolsReach(names)
            | Self::Served(names) => names,
            _ => &[],
        }
    }

    /// The names of the earlier steps that the check compares with.
    pub fn earlier_steps(&self) -> Vec<&str> {
        match self {
            Self::AnsweredUnlike(name)
            | Self::NotLost(name)
            | Self::Findable(name)
            | Self::RulesWithheld(name)
            | Self::NoticeBeyond(name)
            | Self::NothingBeyond(name)
            | Self::NoticeNotRepeated(name) => vec![name],
            Self::NoNotice(notice) => [&notice.from].into_iter().chain(&notice.beyond).map(String::as_str).collect(),
            Self::Stored(stored) => stored.beyond.as_deref().into_iter().collect(),
            _ => Vec::new(),
        }
    }
}
