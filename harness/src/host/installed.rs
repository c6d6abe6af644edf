//! An installed plugin, and the description of a process that a host starts for it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Host;
use crate::engine;
use crate::model::LoadedPlugin;
use crate::sandbox::Sandbox;

/// An installed plugin, with the folders and the environment that it runs in.
#[derive(Debug, Clone)]
pub struct InstalledPlugin {
    pub plugin: LoadedPlugin,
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

impl InstalledPlugin {
    /// Works out where `host` installs `plugin` in `sandbox`. No file is written.
    pub fn new(host: &dyn Host, plugin: &LoadedPlugin, sandbox: &Sandbox) -> Self {
        let mut env = sandbox.env();
        for (name, value) in engine::PROFILES.iter().flat_map(|profile| profile.protective_variables) {
            env.insert((*name).to_owned(), (*value).to_owned());
        }
        Self {
            plugin: plugin.clone(),
            root: sandbox.home.join(host.root(plugin)),
            data: host.data(plugin).map(|data| sandbox.home.join(data)),
            home: sandbox.home.clone(),
            project: sandbox.project.clone(),
            tmp: sandbox.tmp(),
            env,
        }
    }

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
