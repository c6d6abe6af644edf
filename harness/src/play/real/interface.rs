//! The interface that a real host implements, if it can be run without an account.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Piece, Place, ToolCall};
use crate::host::{InstalledPlugin, Launch};
use crate::model::{LoadedPlugin, Seen};
use crate::play::{PlayContext, PlayError, Player};
use crate::plugin::copy_tree;
use crate::sandbox::Sandbox;
use crate::scenario::Prompt;

/// The real program of a host that is also emulated: how to set it up, run it and read its model requests.
pub trait LiveHost: Sync {
    fn program(&self) -> Program;

    /// Returns where the plugin is installed, relative to HOME, if its hooks run from a read-only copy of that folder.
    fn copied_from(&self, _plugin: &LoadedPlugin) -> Option<PathBuf> {
        None
    }

    /// Writes the host's settings, and installs the plugin from `folder` so that it runs from `setup.installed.root`.
    ///
    /// The error is [`PlayError::Refused`] if the host rejects the plugin.
    fn install(&self, setup: &RealHostSetup, folder: &Path) -> Result<(), PlayError>;

    /// Returns the files and folders that the host writes for itself. This is called before the host starts and after
    /// every turn.
    fn own_files(&self, installed: &InstalledPlugin) -> Vec<PathBuf>;

    fn start(&self, setup: &RealHostSetup) -> Result<Box<dyn HostProcess>, PlayError>;

    /// Whether the program must be started again for each new session.
    fn one_session_a_process(&self) -> bool {
        false
    }

    /// Whether the history of a resumed session lacks the texts of hooks, so that all such texts count as new.
    fn resumes_without_context(&self) -> bool {
        false
    }

    /// Returns the tool call with which the model asks for a shell command.
    fn shell_call(&self, command: &str) -> ToolCall;

    /// Returns how many of the new pieces in a turn's first request are the host's own text, counted from the start.
    fn preamble_length(&self, _new_pieces: &[Piece]) -> usize {
        0
    }

    /// Returns the plugin's texts in a new piece of a model request.
    fn plugin_text(&self, piece: &Piece, place: Place) -> Vec<Seen>;

    /// Returns the hook's reason, if this tool result says that a hook denied the call.
    fn denial(&self, tool_result: &str) -> Option<String>;

    /// Returns how `verify-host` must lay out its probe plugin for this host.
    fn probe_layout(&self) -> ProbeLayout;

    /// Returns why the harness cannot submit this prompt in the way that a user's terminal would, if it cannot.
    fn cannot_submit(&self, _prompt: &str) -> Option<&'static str> {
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

    /// Plays one turn. Returns the host's reason if it refused the prompt.
    ///
    /// If the host asks for permission to run the model's tool, the answer must be no, because a scenario's command
    /// exists only for hooks to see. Only [`HARMLESS_COMMAND`] may be allowed.
    fn turn(&mut self, prompt: &Prompt) -> Result<Option<String>, PlayError>;

    /// Waits for the hooks that are still running after a turn.
    fn await_async_hooks(&mut self) {}
}

/// A real host's program.
#[derive(Debug, Clone, Copy)]
pub struct Program {
    /// The program's name on PATH.
    pub name: &'static str,
    pub install_command: &'static str,
    /// The variables that switch off telemetry, updates and catalogues.
    pub offline_env: &'static [(&'static str, &'static str)],
}

/// A real host in a sandbox.
#[derive(Debug, Clone)]
pub struct RealHostSetup {
    /// The path of the host's program. It is absolute, because the sandbox's PATH hides agents.
    pub program: PathBuf,
    /// The installed plugin. Its `env` includes [`Program::offline_env`].
    pub installed: InstalledPlugin,
    pub sandbox: Sandbox,
    /// The mock model's base URL, ending in `/v1`.
    pub model_url: String,
}

impl Program {
    /// Adds the variables of [`Self::offline_env`] to `env`.
    pub(super) fn add_offline_env(&self, env: &mut BTreeMap<String, String>) {
        for (name, value) in self.offline_env {
            env.insert((*name).to_owned(), (*value).to_owned());
        }
    }
}

impl RealHostSetup {
    /// Returns the command that runs the host's program with these arguments in the project folder.
    pub fn launch(&self, arguments: &[&str]) -> Launch {
        let program = self.program.display().to_string();
        let argv = [program].into_iter().chain(arguments.iter().map(|word| (*word).to_owned())).collect();
        Launch { argv, cwd: self.installed.project.clone(), env: self.installed.env.clone() }
    }

    /// Writes one of the host's own files, given relative to HOME.
    pub fn write(&self, file: &str, content: &str) -> Result<(), PlayError> {
        Ok(self.sandbox.write(&self.installed.home.join(file), content)?)
    }

    /// Makes a marketplace that lists only the plugin in `folder`, and returns its path. `listing` is the path of the
    /// list inside the marketplace.
    pub fn marketplace(&self, folder: &Path, listing: &str) -> Result<String, PlayError> {
        let market = self.installed.home.with_file_name("marketplace");
        let plugin = &self.installed.plugin;
        self.sandbox.claim(&market);
        copy_tree(folder, &market.join("plugin"))?;
        let entry = serde_json::json!({"name": plugin.name, "source": "./plugin", "description": "under test"});
        let owner = serde_json::json!({"name": "respire-conform"});
        let content = serde_json::json!({"name": plugin.market_name(), "owner": owner, "plugins": [entry]});
        self.sandbox.write(&market.join(listing), &content.to_string())?;
        Ok(market.display().to_string())
    }
}

/// The only command that a host is ever allowed to run. It includes `touch`, so that a host asks for permission first.
pub const HARMLESS_COMMAND: &str = "touch allowed; echo THE_PROBE_RAN";
/// The output of [`HARMLESS_COMMAND`].
pub const HARMLESS_OUTPUT: &str = "THE_PROBE_RAN";

/// The places in which a host looks for a plugin's manifest and hooks.
pub struct ProbeLayout {
    pub manifest_file: &'static str,
    /// The keys that the manifest needs besides `name`, `version` and `description`.
    pub manifest: Value,
    /// The other files that the host needs, with their paths.
    pub files: &'static [(&'static str, &'static [u8])],
    /// Whether hooks are a flat list in the manifest, and not in `hooks/hooks.json`.
    pub inline_hooks: bool,
    /// Whether the other handlers still load when one is invalid. If so, all unusual handlers can share one plugin.
    pub faults_stay_local: bool,
}
