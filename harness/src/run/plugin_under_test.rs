//! The plugin of one run, as its host loads it in the worst case and in the best case.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use super::config_search::ConfigSearch;
use super::loading::{load_plugin, stage_host};
use super::{RunEnv, RunError};
use crate::host::{Assume, Host, Loading, Loadings};
use crate::judge::Criteria;
use crate::model::{ApprovedMessage, EndOfTurn, Event, LoadedPlugin, Mode, Promises, RealHost};
use crate::play::real::mode_of;
use crate::plugin::{Settings, Staged, copy_tree};
use crate::text::TomlFile;
use crate::worker::{HostName, Play};

pub struct PluginUnderTest {
    pub host: &'static dyn Host,
    host_name: HostName,
    /// The author's folder.
    pub folder: PathBuf,
    /// The copy of the plugin that sandboxes are made from.
    pub staged: Staged,
    staged_at: Option<SystemTime>,
    /// A second copy, made if the plugin has changed the first one.
    restaged: OnceLock<Staged>,
    pub promises: Promises,
    /// The default promises that the config has switched off.
    pub switched_off: Vec<String>,
    /// The messages that the author has approved for this host.
    pub approved: Vec<ApprovedMessage>,
    /// What is unknown about how the host loads this plugin. It is empty if both cases load the same.
    pub unknowns: BTreeSet<String>,
    pub mode: Mode,
    /// The real host, if it plays the scenarios.
    pub real_host: Option<RealHost>,
    /// Why no scenario is safe to play on this machine.
    pub danger: Option<String>,
    /// The config places are the host's defaults, which the plugin may not share.
    pub(super) may_search_config: bool,
    /// Only the host's default says that a store needs a parent, and this plugin may do without one.
    pub(super) may_need_no_parent: bool,
    pub(super) config_search: Option<ConfigSearch>,
    worst_case: Loading,
    best_case: Loading,
}

impl PluginUnderTest {
    pub fn load(
        host: &'static dyn Host,
        defaults: Promises,
        real_host: Option<RealHost>,
        folder: &Path,
        settings: &Settings,
        run_env: &RunEnv,
    ) -> Result<Self, RunError> {
        let copy = fresh_copy(folder, run_env)?;
        let host_name = stage_host(host, run_env)?;
        let Loadings { worst_case, best_case, unknowns } = load_plugin(host, &host_name, (folder, &copy), run_env)?;
        let engine = defaults.engine;
        // A plugin that needs no parent does more than the default, and not less.
        let least = Promises { store_needs_parent: false, ..defaults.clone() };
        let switched_off = settings.promises.clone().over(least.clone()).switched_off_from(&least);
        let promises =
            resolve(Promises { engine, ..settings.promises.clone().over(defaults) }, host, &best_case.plugin);
        let has_settings = !promises.config_places.is_empty() && !promises.config_keys.is_empty();
        let may_search_config = has_settings && host.hooks().is_some() && settings.promises.config_places().is_none();
        let is_promised = settings.promises.clone().over(Promises::default()).store_needs_parent;
        let may_need_no_parent = promises.store_needs_parent && !is_promised && best_case.refusal.is_none();
        let staged = Staged::shared(&copy);
        Ok(Self {
            host,
            host_name,
            folder: folder.to_owned(),
            staged_at: staged.last_written(),
            staged,
            restaged: OnceLock::new(),
            promises,
            switched_off,
            approved: Vec::new(),
            unknowns,
            mode: mode_of(host, real_host.as_ref().map(|real_host| real_host.program.clone())),
            real_host,
            danger: None,
            may_search_config,
            may_need_no_parent,
            config_search: None,
            worst_case,
            best_case,
        })
    }

    /// Makes a new copy if the plugin has written to files that its sandboxes share, and returns whether it did.
    ///
    /// The plays so far are then not valid. Later sandboxes share nothing.
    pub(super) fn restage_if_written(&self, run_env: &RunEnv) -> Result<bool, RunError> {
        if self.restaged.get().is_some() || self.staged.last_written() <= self.staged_at {
            return Ok(false);
        }
        Ok(self.restaged.set(Staged::unshared(&fresh_copy(&self.folder, run_env)?)).is_ok())
    }

    /// Replaces both cases with what the real host was seen to do.
    pub(super) fn settle_loading(&mut self, loading: Loading) {
        self.unknowns.clear();
        self.worst_case = loading.clone();
        self.best_case = loading;
    }

    /// The plugin as its host loads it in the best case.
    pub fn plugin(&self) -> &LoadedPlugin {
        &self.best_case.plugin
    }

    /// The plugin's root in the copy that was made first.
    pub(super) fn staged_root(&self) -> PathBuf {
        self.staged.folder.join(&self.plugin().subfolder)
    }

    /// Whether sandboxes get links to the plugin's large folders, because nothing can be mounted here.
    pub(super) fn has_linked_folders(&self, run_env: &RunEnv) -> bool {
        run_env.unisolated.is_some() && self.staged.links_folders()
    }

    /// Makes a play that comes before the scenarios. It is never repeated, so its dependency folders must be real ones from the start.
    pub(super) fn trial_play(&self, scenario: TomlFile, run_env: &RunEnv) -> Play {
        let mut play = self.play(scenario, Assume::Best, run_env);
        if run_env.unisolated.is_some() {
            play.staged = play.staged.with_real_folders();
        }
        play
    }

    pub fn loading(&self, assumption: Assume) -> &Loading {
        match assumption {
            Assume::Worst => &self.worst_case,
            Assume::Best => &self.best_case,
        }
    }

    /// The copy that new sandboxes are made from.
    pub(super) fn current_copy(&self) -> &Staged {
        self.restaged.get().unwrap_or(&self.staged)
    }

    pub(super) fn play(&self, scenario: TomlFile, assumption: Assume, run_env: &RunEnv) -> Play {
        let plugin = self.loading(assumption).plugin.clone();
        Play {
            host: self.host_name.clone(),
            staged: self.current_copy().part_for(&plugin),
            tools: run_env.tools.folder.clone(),
            mode: self.mode.clone(),
            promises: self.promises.clone(),
            seed: 0,
            keep: false,
            other_installs: Default::default(),
            plugin,
            scenario,
            assumption,
        }
    }

    pub fn criteria(&self, assumption: Assume, seed: u64) -> Criteria<'_> {
        Criteria {
            host: self.host,
            plugin: &self.loading(assumption).plugin,
            promises: &self.promises,
            approved: &self.approved,
            seed,
        }
    }
}

pub(super) fn fresh_copy(folder: &Path, run_env: &RunEnv) -> Result<PathBuf, RunError> {
    let copy = run_env.fresh_path("plugin");
    copy_tree(folder, &copy).map_err(|cause| RunError::Staging { folder: folder.to_owned(), cause })?;
    Ok(copy)
}

/// Decides the promises that depend on what the plugin declares.
fn resolve(mut promises: Promises, host: &dyn Host, plugin: &LoadedPlugin) -> Promises {
    if promises.end_of_turn == EndOfTurn::ContinuesOrBackground && host.hooks().is_some() {
        let background = plugin.hooks_on(Event::Stop).any(|hook| hook.background);
        promises.end_of_turn = if background { EndOfTurn::Background } else { EndOfTurn::Continues };
    }
    promises.mcp |= !plugin.servers.is_empty() || !plugin.dropped_servers.is_empty();
    promises
}
