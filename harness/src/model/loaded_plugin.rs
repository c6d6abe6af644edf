//! A plugin as its host understood it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Event;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LoadedPlugin {
    pub name: String,
    pub version: Option<String>,
    /// The marketplace that lists it.
    pub market: Option<String>,
    /// The plugin's root, relative to the folder that was given.
    pub subfolder: PathBuf,
    /// The manifest that the host chose, relative to the root.
    pub manifest: String,
    pub hooks: Vec<Hook>,
    /// Valid hooks on events outside a turn, each with the name of its event.
    pub other_hooks: Vec<(String, Hook)>,
    /// Each declared hook that will never run, and why.
    pub dropped_hooks: Vec<String>,
    /// Plugin text that the host gives the model without a hook.
    pub standing_text: Vec<String>,
    pub skills: Vec<Skill>,
    pub servers: Vec<Server>,
    /// Each declared MCP server that will never start, and why.
    pub dropped_servers: Vec<String>,
    /// The files and folders at the top of the plugin that the host does not install.
    pub left_out: Vec<String>,
    /// The Python packages that the plugin needs, as it writes them.
    pub requirements: Vec<String>,
}

/// A hook that the plugin declares and the host accepts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub event: Event,
    /// The host's name for the event, on a described host.
    pub host_event: Option<String>,
    pub matcher: Option<String>,
    /// The handler's `if`, on a host that knows it.
    pub condition: Option<String>,
    pub command: String,
    /// The handler's `commandWindows`. Not every host uses it.
    pub windows_command: Option<String>,
    /// Set when the command is a program to run without a shell.
    pub args: Option<Vec<String>>,
    pub shell: Option<String>,
    pub env: BTreeMap<String, String>,
    pub timeout_ms: u64,
    /// The host does not wait for it.
    pub background: bool,
    /// The hooks of its event run one after another.
    pub sequential: bool,
    /// A failure of this tool hook denies the tool.
    pub denies_on_error: bool,
    /// The most context that the host takes from it, in the host's own unit.
    pub context_limit: Option<u64>,
    /// The file that declares it, relative to the root.
    pub file: String,
    /// What the script of a described host has noted about it.
    pub extra: serde_json::Value,
}

/// A `SKILL.md` that the plugin ships.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Skill {
    pub path: String,
    /// Why the host does not list it.
    pub unlisted: Option<String>,
}

/// A stdio MCP server.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Server {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: Option<String>,
    /// Variables to pass on, where the host filters its environment.
    pub env_vars: Vec<serde_json::Value>,
}

impl Hook {
    /// Returns the name of its event, as its host writes it.
    pub fn event_name(&self) -> &str {
        self.host_event.as_deref().unwrap_or(self.event.name())
    }
}

impl LoadedPlugin {
    /// Adds a valid hook that was declared for the event called `event_name`.
    pub fn add_hook(&mut self, event_name: &str, hook: Hook) {
        match Event::named(event_name) {
            Some(event) => self.hooks.push(Hook { event, ..hook }),
            None => self.other_hooks.push((event_name.to_owned(), hook)),
        }
    }

    /// Returns every hook with the name of its event. The hooks of a turn come first.
    pub fn all_hooks(&self) -> impl Iterator<Item = (&str, &Hook)> {
        let in_turn = self.hooks.iter().map(|hook| (hook.event_name(), hook));
        in_turn.chain(self.other_hooks.iter().map(|(event, hook)| (event.as_str(), hook)))
    }

    pub fn hooks_on(&self, event: Event) -> impl Iterator<Item = &Hook> {
        self.hooks.iter().filter(move |hook| hook.event == event)
    }

    pub fn market_name(&self) -> &str {
        self.market.as_deref().unwrap_or("local")
    }

    /// Returns `<market>/<name>/<version>`, which is the plugin's path in the cache of several hosts.
    pub fn cache_path(&self) -> PathBuf {
        [self.market_name(), &self.name, self.version.as_deref().unwrap_or("0.0.0")].map(folder_name).iter().collect()
    }
}

/// Turns a name from a manifest into the name of exactly one folder.
pub fn folder_name(name: &str) -> String {
    let safe = name.replace(['/', '\0'], "-");
    if matches!(safe.as_str(), "" | "." | "..") { "-".to_owned() } else { safe }
}
