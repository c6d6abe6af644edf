//! What a host that can be run without an account tells the live player.

use std::path::{Path, PathBuf};

use crate::host::{InstalledPlugin, Launch};
use crate::model::{LoadedPlugin, Seen};
use crate::play::{PlayContext, PlayError, Player};
use crate::plugin::copy_tree;
use crate::sandbox::Sandbox;
use crate::scenario::Prompt;
use serde_json::Value;

use super::{Piece, Place, ToolCall};

pub trait LiveHost: Sync {
    fn program(&self) -> Program;

    /// Where the plugin is installed, relative to HOME, if its hooks run from a read-only copy of that folder.
    fn copied_from(&self, _plugin: &LoadedPlugin) -> Option<PathBuf> {
        None
    }

    /// Writes the host's settings, and installs the plugin in `folder` so that it runs from `site.root`.
    /// The error is [`PlayError::Refused`] where the host turns the plugin down.
    fn install(&self, at: &RealHostSetup, folder: &Path) -> Result<(), PlayError>;

    /// The files and folders that the host writes for itself. Asked before it starts and after every turn.
    fn own_files(&self, installed: &InstalledPlugin) -> Vec<PathBuf>;

    fn start(&self, at: &RealHostSetup) -> Result<Box<dyn HostProcess>, PlayError>;

    /// Whether each new session costs a start of the program.
    fn one_session_a_process(&self) -> bool {
        false
    }

    /// Whether the history of a resumed session lacks the hooks' texts, so that all of them are new.
    fn resumes_without_context(&self) -> bool {
        false
    }

    /// How the model asks for a shell command.
    fn shell_call(&self, command: &str) -> ToolCall;

    /// How many of the pieces that are new in a turn's first request are the host's own, counted from the start.
    fn preamble(&self, _fresh: &[Piece]) -> usize {
        0
    }

    /// The plugin's texts in a piece of a model request that is new in this turn.
    fn plugin_text(&self, piece: &Piece, place: Place) -> Vec<Seen>;

    /// The hook's reason, if this tool result is a hook's denial.
    fn denial(&self, tool_result: &str) -> Option<String>;

    /// How `verify-host` lays out its probe plugin.
    fn probe_layout(&self) -> ProbeLayout;

    /// Why the front end that is driven cannot take this prompt as a user's terminal would.
    fn cannot_say(&self, _prompt: &str) -> Option<&'static str> {
        None
    }
}

/// A host that is never emulated. It has a player of its own, which also observes the plugin's callbacks.
pub trait RealOnlyHost: Sync {
    fn program(&self) -> Program;

    fn install(&self, program: &Path, context: &PlayContext, sandbox: &Sandbox) -> Result<Box<dyn Player>, PlayError>;
}

/// A running host. Dropping it ends it.
pub trait HostProcess: Send {
    /// Opens a new session, or resumes the one with this id, and returns its id. Later turns go to that session.
    fn open(&mut self, resume: Option<&str>) -> Result<String, PlayError>;

    /// Returns when the turn is over, with the host's complaint if it refused the prompt.
    ///
    /// A request to run the model's tool is to be declined: a scenario's command is only there for hooks to see.
    /// Only [`HARMLESS_COMMAND`](crate::play::real::HARMLESS_COMMAND) may be allowed.
    fn turn(&mut self, prompt: &Prompt) -> Result<Option<String>, PlayError>;

    /// Returns when the hooks that outlast a turn have ended.
    fn await_async_hooks(&mut self) {}
}

#[derive(Debug, Clone, Copy)]
pub struct Program {
    /// Its name on PATH.
    pub name: &'static str,
    pub install_command: &'static str,
    /// Variables that switch off telemetry, updates and catalogues.
    pub quiet: &'static [(&'static str, &'static str)],
}

/// A real host in a sandbox.
#[derive(Debug, Clone)]
pub struct RealHostSetup {
    /// An absolute path, since the sandbox's PATH hides agents.
    pub program: PathBuf,
    /// Its `env` includes the quiet variables.
    pub installed: InstalledPlugin,
    pub sandbox: Sandbox,
    /// The mock model's base URL, ending in `/v1`.
    pub model_url: String,
}

impl RealHostSetup {
    /// The host's program with these arguments, in the project.
    pub fn launch(&self, arguments: &[&str]) -> Launch {
        let program = self.program.display().to_string();
        let argv = [program].into_iter().chain(arguments.iter().map(|word| (*word).to_owned())).collect();
        Launch { argv, cwd: self.installed.project.clone(), env: self.installed.env.clone() }
    }

    /// Writes one of the host's own files, given relative to HOME.
    pub fn write(&self, file: &str, content: &str) -> Result<(), PlayError> {
        Ok(self.sandbox.write(&self.installed.home.join(file), content)?)
    }

    /// Makes a marketplace that lists only the plugin in `folder`. `listing` is its file's path inside it.
    pub fn marketplace(&self, folder: &Path, listing: &str) -> Result<String, PlayError> {
        let (market, plugin) = (self.installed.home.with_file_name("marketplace"), &self.installed.plugin);
        self.sandbox.claim(&market);
        copy_tree(folder, &market.join("plugin"))?;
        let entry = serde_json::json!({"name": plugin.name, "source": "./plugin", "description": "under test"});
        let owner = serde_json::json!({"name": "respire-conform"});
        let content = serde_json::json!({"name": plugin.market_name(), "owner": owner, "plugins": [entry]});
        self.sandbox.write(&market.join(listing), &content.to_string())?;
        Ok(market.display().to_string())
    }
}

/// The only command that a host is ever allowed to run, and what it prints. A host that asks first does so for `touch`.
pub const HARMLESS_COMMAND: &str = "touch allowed; echo THE_PROBE_RAN";
pub const HARMLESS_OUTPUT: &str = "THE_PROBE_RAN";

/// Where a host wants a plugin's manifest and hooks.
pub struct ProbeLayout {
    pub manifest_file: &'static str,
    /// The keys that it needs besides `name`, `version` and `description`.
    pub manifest: Value,
    /// Further files that it needs, by path.
    pub files: &'static [(&'static str, &'static [u8])],
    /// Hooks are a flat list in the manifest, not `hooks/hooks.json`.
    pub inline_hooks: bool,
    /// A bad handler takes no other with it, so all odd handlers can share one plugin.
    pub faults_stay_local: bool,
}
