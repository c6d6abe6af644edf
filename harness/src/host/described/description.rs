//! The format of `host.toml`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::commands::Commands;
use crate::model::{Event, Evidence, Feature, Overrides};

/// The version of the driver protocol that this release speaks.
pub const PROTOCOL_VERSION: u32 = 1;

/// A host that respire-conform does not know by itself.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// The format version; 1 if left out.
    pub version: Option<u32>,
    /// A short name of lower-case letters, digits and `-`. Reports and baselines call the host `custom:ID`.
    #[schemars(with = "String")]
    pub id: Spanned<String>,
    /// The name for people.
    pub name: String,
    /// How the host's behaviour is known.
    pub evidence: Evidence,
    /// The host's version that the evidence is for.
    pub host_version: String,
    /// How the host calls a plugin.
    pub kind: Kind,
    /// The script in this folder that speaks the host's dialect. It ends in `.py` or `.mjs`.
    #[schemars(with = "String")]
    pub script: Spanned<String>,
    /// The version of the protocol that the script was written for.
    #[schemars(with = "u32")]
    pub protocol: Spanned<u32>,
    /// The files that identify a plugin. The host refuses a folder that has none of them.
    #[schemars(with = "Vec<String>")]
    pub marker_files: Spanned<Vec<String>>,
    /// The folder under the user's home in which each plugin gets a folder with its name.
    #[schemars(with = "String")]
    pub install_in: Spanned<String>,
    /// The folder under the user's home in which each plugin gets a data folder, if the host provides one.
    #[schemars(with = "Option<String>")]
    pub data_in: Option<Spanned<String>>,
    /// The commands that start the real host. A plugin does not find them on PATH.
    #[serde(default)]
    pub programs: Vec<String>,
    /// What this host does that others do not. Some scenarios are played only with a feature.
    #[serde(default)]
    #[schemars(with = "Vec<Feature>")]
    pub features: Vec<Spanned<Feature>>,
    /// The host's name for each event, and the moment at which it fires. Only for `kind = "commands"`.
    #[schemars(with = "Option<BTreeMap<String, Moment>>")]
    pub events: Option<Spanned<BTreeMap<String, Moment>>>,
    /// How the host runs a hook. Only for `kind = "commands"`.
    #[schemars(with = "Option<Commands>")]
    pub commands: Option<Spanned<Commands>>,
    /// Whether each session has a process of its own. Only for `kind = "imports"`.
    #[schemars(with = "Option<bool>")]
    pub process_per_session: Option<Spanned<bool>>,
    /// The promises that a plugin is judged by, unless its own config overrides them.
    #[serde(default)]
    pub promises: Overrides,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The host starts a command for each hook.
    Commands,
    /// The host imports the plugin's code, and calls its functions.
    Imports,
}

/// A moment in a session at which a host can run hooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Moment {
    /// A session starts, or is resumed.
    Start,
    /// The user has sent a prompt.
    Prompt,
    /// The host is about to ask the model: after a prompt, after a tool's result, and after a reminder.
    Request,
    /// The model is about to use a tool.
    Tool,
    /// A tool has run.
    ToolResult,
    /// The model has answered a request, and the tool that it called has run.
    Reply,
    /// The turn is about to end.
    Stop,
    /// The session ends.
    End,
    BeforeCompaction,
    AfterCompaction,
    SubagentStart,
    SubagentStop,
}

impl Moment {
    /// Returns the event whose rules a hook at this moment is judged by.
    pub fn event(self) -> Event {
        match self {
            Self::Start => Event::Start,
            Self::Prompt | Self::Request => Event::Prompt,
            Self::Tool => Event::Tool,
            Self::ToolResult => Event::AfterTool,
            Self::Reply | Self::Stop => Event::Stop,
            Self::End => Event::End,
            Self::BeforeCompaction => Event::PreCompact,
            Self::AfterCompaction => Event::PostCompact,
            Self::SubagentStart => Event::SubagentStart,
            Self::SubagentStop => Event::SubagentStop,
        }
    }
}

impl Description {
    /// Returns the name and the moment of each event.
    pub fn events(&self) -> impl Iterator<Item = (&str, Moment)> {
        let events = self.events.iter().flat_map(Spanned::get_ref);
        events.map(|(name, moment)| (name.as_str(), *moment))
    }

    pub fn moment_of(&self, event_name: &str) -> Option<Moment> {
        self.events.as_ref()?.get_ref().get(event_name).copied()
    }

    pub fn has_moment(&self, wanted: Moment) -> bool {
        self.events().any(|(_, moment)| moment == wanted)
    }
}
