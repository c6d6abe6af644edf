//! The [`Player`] for an emulated command-hook host. It installs the plugin and opens sessions.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::dialect::Dialect;
use super::runner::{HookRunner, SavedSessions};
use super::session::HookSession;
use super::trust::Trust;
use crate::host::{Host, InstalledPlugin, Unknowns};
use crate::model::{Feature, LoadedPlugin};
use crate::play::{PlayError, Player, Session};
use crate::plugin::Staged;
use crate::sandbox::Sandbox;
use crate::scenario::Start;

/// An emulated host with the plugin installed.
pub struct HookPlayer {
    host: &'static dyn Host,
    script: Option<Arc<Dialect>>,
    installed: InstalledPlugin,
    sandbox: Sandbox,
    unknowns: Arc<Unknowns>,
    trust: Option<Arc<Trust>>,
    saved_sessions: Arc<SavedSessions>,
    /// Whether to write, for each hook run, a script that repeats the run.
    pub keeps_replays: bool,
}

impl HookPlayer {
    /// Installs the plugin in `sandbox`, in the place where `host` would.
    pub fn install(
        host: &'static dyn Host,
        plugin: &LoadedPlugin,
        staged: &Staged,
        sandbox: &Sandbox,
        unknowns: Arc<Unknowns>,
    ) -> Result<Self, PlayError> {
        let installed = InstalledPlugin::new(host, plugin, sandbox);
        staged.install(&installed.root)?;
        host.finish_install(&installed.root)?;
        if let Some(data) = &installed.data {
            std::fs::create_dir_all(data)?;
        }
        let mut trust = None;
        if host.info().has(Feature::TrustsContent) {
            trust = Some(Arc::new(Trust::new(&staged.folder, &installed.root)));
        }
        let script = host.described().filter(|_| host.hooks().is_some());
        let script = script.map(|host| Dialect::start(host, sandbox, unknowns.clone())).transpose()?;
        Ok(Self {
            host,
            script: script.map(Arc::new),
            installed,
            sandbox: sandbox.clone(),
            unknowns,
            trust,
            saved_sessions: Arc::default(),
            keeps_replays: false,
        })
    }
}

impl Player for HookPlayer {
    fn installed(&self) -> &InstalledPlugin {
        &self.installed
    }

    fn open(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<Box<dyn Session>, PlayError> {
        let host = self.host.hooks().ok_or_else(|| PlayError::Host("this host runs no command hooks".to_owned()))?;
        let runner = HookRunner {
            host,
            script: self.script.clone(),
            behaviour: host.behaviour(&self.unknowns),
            sandbox: self.sandbox.clone(),
            unknowns: self.unknowns.clone(),
            trust: self.trust.clone(),
            saved_sessions: self.saved_sessions.clone(),
            keeps_replays: self.keeps_replays,
        };
        let installed = InstalledPlugin { env, ..self.installed.clone() };
        Ok(Box::new(HookSession::new(runner, installed, uuid, start)))
    }
}
