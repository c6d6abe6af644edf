//! What a host is, how well it is known, and which features it has.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The start of the id of each host that a user describes. So such an id is never that of a built-in host.
pub const CUSTOM_PREFIX: &str = "custom:";

/// The start of each error of a described host's script.
pub const SCRIPT_FAILED: &str = "the host's script failed";

/// Whether `id` is that of a host which a user describes.
pub fn is_custom_id(id: &str) -> bool {
    id.starts_with(CUSTOM_PREFIX)
}

/// The fixed facts about a host.
#[derive(Debug)]
pub struct HostInfo {
    pub id: &'static str,
    pub name: &'static str,
    /// How its behaviour is known.
    pub evidence: Evidence,
    /// The version that the evidence is for.
    pub version: &'static str,
    /// The commands that start the real host.
    pub programs: &'static [&'static str],
    /// Files that mark a folder as made for this host.
    pub marker_files: &'static [&'static str],
    pub features: &'static [Feature],
}

/// The part of a host's description that a report holds.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct HostSummary {
    pub id: String,
    pub name: String,
    /// How the host's behaviour is known.
    pub evidence: Evidence,
    /// The version that the evidence is for.
    pub version: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    Run,
    Source,
    Specification,
    Documentation,
    PluginClaims,
}

/// Something that a host does and that other hosts do not. Below, "it" is the host.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    /// It calls the plugin during a turn.
    Turns,
    /// It runs hooks as commands, which can be fired one at a time.
    LoneEvents,
    /// A prompt can have several parts and images.
    PromptParts,
    /// It fires the prompt hook again for a Stop reminder.
    RefiredPrompt,
    /// It runs a hook before each model request, so that hook can get the same prompt several times.
    HookBeforeEachRequest,
    /// It removes the line breaks from a prompt before a hook gets it.
    OneLinePrompt,
    /// Hooks get the host's whole environment.
    InheritedEnv,
    /// A Stop hook cannot continue a turn twice, so a plugin that ignores `stop_hook_active` does no harm.
    NoActiveStop,
    /// It stops running a plugin's hooks when a file in the plugin's folder changes.
    TrustsContent,
    /// Hooks run from a read-only copy of the plugin.
    ReadOnlyCopy,
    /// A hand-off need not name the engine or a tool, since the plugin can give the model tools of its own.
    BareHandOff,
    /// `rsrs inject` has no instruction file for it.
    NoInjectTarget,
    /// It tells an MCP server where its data folder is.
    ServerData,
    /// It does not start with options that fail the plugin's schema.
    ChecksOptions,
    /// Some or all of what a plugin gives the model is gone at the next prompt.
    FleetingText,
    /// It edits requests on their way to the model, so the agent's conversation keeps none of the plugin's text.
    Gateway,
    /// It is known what it does at a compaction and at `/clear`.
    RestartsSession,
    /// It fires SessionStart after a compaction, and the model never gets that hook's text.
    MuteCompactionStart,
    /// It is known which hooks it runs for a subagent.
    Subagents,
    /// It speaks only the revisions of MCP that begin with the handshake `initialize`.
    McpHandshakeOnly,
    /// It sends the result of a background task to the prompt hook, as if the user had typed it.
    TaskNotifications,
    /// It can run a session in which the user has opened no project folder.
    OptionalProject,
    /// It keeps a rollout file of each session's model requests.
    Rollout,
    /// It is a chat bot, in groups and private chats.
    Chats,
    /// It calls the tools in a server's OpenAPI document.
    OpenApi,
    /// It offers the model the tools that a plugin defines, and the scripted model can call them.
    ModelTools,
    /// Its model has no shell, so that model cannot run `rsrs`.
    NoShell,
}

impl HostInfo {
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    pub fn summary(&self) -> HostSummary {
        HostSummary {
            id: self.id.to_owned(),
            name: self.name.to_owned(),
            evidence: self.evidence,
            version: self.version.to_owned(),
        }
    }
}

impl HostSummary {
    /// Says how the host's behaviour is known, to follow the words "known from".
    pub fn known_from(&self) -> String {
        let version = &self.version;
        match self.evidence {
            Evidence::Run => format!("runs of {version}"),
            Evidence::Source => format!("the source of {version}, never run"),
            Evidence::Specification => format!("the specification {version}"),
            Evidence::Documentation => format!("the documentation of {version}, never run"),
            Evidence::PluginClaims => format!("plugins' claims about {version} only"),
        }
    }
}

impl Feature {
    /// Says that a host does not have this feature, to follow the words "this host".
    pub fn lack(self) -> &'static str {
        match self {
            Self::Turns => "has no hooks",
            Self::LoneEvents => "runs no command hooks",
            Self::PromptParts => "sends a prompt as one string",
            Self::RefiredPrompt => "does not fire the prompt hook for a reminder",
            Self::HookBeforeEachRequest => "runs no hook before each model request",
            Self::OneLinePrompt => "keeps a prompt's line breaks",
            Self::InheritedEnv => "filters a hook's environment",
            Self::NoActiveStop => "lets a Stop hook continue a turn again",
            Self::TrustsContent => "does not hash the plugin's folder",
            Self::ReadOnlyCopy => "lets a hook write into the plugin's folder",
            Self::BareHandOff => "needs a hand-off to name `rsrs` or a memory tool",
            Self::NoInjectTarget => "has an instruction file",
            Self::ServerData => "gives an MCP server no data folder",
            Self::ChecksOptions => "checks no options",
            Self::Gateway => "is not a gateway",
            Self::RestartsSession => "has no known behaviour at a compaction",
            Self::MuteCompactionStart => "does not lose a start hook's text after a compaction",
            Self::Subagents => "has no known behaviour for subagents",
            Self::McpHandshakeOnly => "may speak the current revision of MCP",
            Self::TaskNotifications => "is not known to send task notifications as prompts",
            Self::OptionalProject => "always has a project folder",
            Self::Rollout => "keeps no rollout file",
            Self::Chats => "is not a chat bot",
            Self::OpenApi => "calls no tool server",
            Self::ModelTools => "is not played with a plugin's own tools",
            Self::NoShell => "gives the model a shell",
            Self::FleetingText => "keeps a plugin's text in the conversation",
        }
    }
}
