//! What every host tells the harness, however it runs its plugins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Doubts, DrivenHost, HookHost, LoadError, Loaded, Server, kit};
use crate::play::live::{LiveHost, Program, RealOnlyHost};
use crate::plugin::Promises;

pub trait Host: Sync {
    fn facts(&self) -> &'static Facts;

    /// Whether `folder` was made for this host.
    fn fits(&self, folder: &Path) -> bool {
        self.facts().signs.iter().any(|sign| folder.join(sign).is_file())
    }

    /// What a plugin is held to unless it says otherwise.
    fn promises(&self) -> Promises;

    /// The same for a plugin whose engine is OpenViking.
    fn openviking_promises(&self) -> Promises {
        Promises::openviking()
    }

    /// Reads the folder as the host does, with its silent refusals.
    fn load(&self, folder: &Path, doubts: &Doubts) -> Result<Loaded, LoadError>;

    /// Where the host runs the plugin from, relative to HOME.
    fn root(&self, plugin: &Loaded) -> PathBuf;

    /// What the host does to its copy of the plugin.
    fn finish_install(&self, _root: &Path) -> std::io::Result<()> {
        Ok(())
    }

    /// The plugin's data folder, relative to HOME, if the host gives it one.
    fn data(&self, _plugin: &Loaded) -> Option<PathBuf> {
        None
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        None
    }

    /// How to stand in for it, if it imports its plugins.
    fn driven(&self) -> Option<&dyn DrivenHost> {
        None
    }

    /// How to run the real host, if it runs without an account.
    fn live(&self) -> Option<&dyn LiveHost> {
        None
    }

    /// How to play it, if nothing stands in for the real host.
    fn real_only(&self) -> Option<&dyn RealOnlyHost> {
        None
    }

    /// The real host's program, if it can play.
    fn real_program(&self) -> Option<Program> {
        self.live().map(LiveHost::program).or(self.real_only().map(RealOnlyHost::program))
    }

    fn launch_server(&self, server: &Server, site: &Site, doubts: &Doubts) -> Launch {
        kit::servers::launch_undocumented(server, site, doubts)
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Facts {
    pub id: &'static str,
    pub name: &'static str,
    /// How its behaviour is known.
    pub evidence: Evidence,
    /// The version that the evidence is for.
    pub version: &'static str,
    /// Files that mark a folder as made for this host.
    #[serde(skip)]
    pub signs: &'static [&'static str],
    #[serde(skip)]
    pub features: &'static [Feature],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    Run,
    Source,
    Specification,
    PluginClaims,
}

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
    /// Hooks get the host's whole environment.
    InheritedEnv,
    /// It never sends `stop_hook_active: true`.
    NoActiveStop,
    /// A change in the plugin's folder withdraws its trust.
    TrustsContent,
    /// A hand-off need not repeat the fact.
    BareHandOff,
    /// `rsrs inject` has no instruction file for it.
    NoInjectTarget,
    /// It tells an MCP server where its data folder is.
    ServerData,
    /// It does not start with options that fail the plugin's schema.
    ChecksOptions,
    /// What a plugin gives the model is gone at the next prompt.
    FleetingText,
    /// It keeps a rollout file of each session's model requests.
    Rollout,
    /// It is a chat bot, in groups and private chats.
    Chats,
    /// It calls the tools in a server's OpenAPI document.
    OpenApi,
}

/// An installed plugin and its surroundings.
#[derive(Debug, Clone)]
pub struct Site {
    pub plugin: Loaded,
    pub root: PathBuf,
    pub data: Option<PathBuf>,
    pub home: PathBuf,
    pub project: PathBuf,
    pub tmp: PathBuf,
    /// The host's own environment.
    pub env: BTreeMap<String, String>,
}

/// A process to start.
#[derive(Debug, Clone)]
pub struct Launch {
    pub argv: Vec<String>,
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
}

impl Facts {
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// How well the host is known.
    pub fn known_from(&self) -> String {
        let version = self.version;
        match self.evidence {
            Evidence::Run => format!("runs of {version}"),
            Evidence::Source => format!("the source of {version}, never run"),
            Evidence::Specification => format!("the specification {version}"),
            Evidence::PluginClaims => format!("plugins' claims about {version} only"),
        }
    }
}

impl Feature {
    /// Completes "this host ...".
    pub fn lack(self) -> &'static str {
        match self {
            Self::Turns => "has no hooks",
            Self::LoneEvents => "runs no command hooks",
            Self::PromptParts => "sends a prompt as one string",
            Self::RefiredPrompt => "does not fire the prompt hook for a reminder",
            Self::InheritedEnv => "filters a hook's environment",
            Self::NoActiveStop => "sends `stop_hook_active: true`",
            Self::TrustsContent => "does not hash the plugin's folder",
            Self::BareHandOff => "needs the fact in a hand-off",
            Self::NoInjectTarget => "has an instruction file",
            Self::ServerData => "gives an MCP server no data folder",
            Self::ChecksOptions => "checks no options",
            Self::Rollout => "keeps no rollout file",
            Self::Chats => "is no chat bot",
            Self::OpenApi => "calls no tool server",
            Self::FleetingText => "keeps a plugin's text in the conversation",
        }
    }
}

impl Site {
    pub fn root_text(&self) -> String {
        self.root.display().to_string()
    }

    pub fn data_text(&self) -> String {
        self.data.as_deref().unwrap_or(Path::new("")).display().to_string()
    }

    pub fn project_text(&self) -> String {
        self.project.display().to_string()
    }
}

impl Launch {
    pub fn command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(self.argv.first().map_or("", String::as_str));
        command.args(self.argv.iter().skip(1)).current_dir(&self.cwd).env_clear().envs(&self.env);
        command
    }
}
