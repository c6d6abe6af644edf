//! The plugin of one run, loaded by its host under each reading of what is unknown about that host.

pub(super) mod config_search;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use self::config_search::ConfigSearch;
use super::worker::Play;
use super::{RealHost, RunError, Workplace};
use crate::engine::EngineKind;
use crate::host::{Doubts, Event, Host, LoadError, Loaded, Reading};
use crate::judge::Standard;
use crate::plugin::{EndOfTurn, Promises, Settings, Staged, copy_tree};
use crate::toml_file::TomlFile;

pub struct Subject {
    pub host: &'static dyn Host,
    /// The author's folder.
    pub folder: PathBuf,
    pub staged: Staged,
    staged_at: Option<SystemTime>,
    restaged: OnceLock<Staged>,
    pub promises: Promises,
    /// What loading had to assume. Empty if both readings load the same.
    pub doubts: BTreeSet<String>,
    /// Set if the real host plays the scenarios.
    pub live: Option<RealHost>,
    /// Why no scenario is safe to play on this machine.
    pub danger: Option<String>,
    /// The config places are the host's defaults, which the plugin may not share.
    may_search_config: bool,
    config_search: Option<ConfigSearch>,
    harsh: Loading,
    kind: Loading,
}

/// A refused plugin is an empty one with a reason.
#[derive(serde::Serialize)]
pub struct Loading {
    pub plugin: Loaded,
    pub refusal: Option<String>,
}

impl Subject {
    pub fn load(
        host: &'static dyn Host,
        engine: EngineKind,
        folder: &Path,
        settings: &Settings,
        workplace: &Workplace,
    ) -> Result<Self, RunError> {
        let (harsh_doubts, kind_doubts) = (Doubts::new(Reading::Harsh), Doubts::new(Reading::Kind));
        let (harsh, kind) = (load(host, folder, &harsh_doubts)?, load(host, folder, &kind_doubts)?);
        let same = serde_json::json!(harsh) == serde_json::json!(kind);
        let doubts = if same { BTreeSet::new() } else { &harsh_doubts.asked() | &kind_doubts.asked() };
        let defaults = if engine == EngineKind::Openviking { host.openviking_promises() } else { host.promises() };
        let promises = resolve(Promises { engine, ..settings.promises.clone().over(defaults) }, host, &kind.plugin);
        let has_settings = !promises.config_places.is_empty() && !promises.config_keys.is_empty();
        let may_search_config = has_settings && host.hooks().is_some() && settings.promises.config_places().is_none();
        let staged = Staged::shared(&fresh_copy(folder, workplace)?);
        Ok(Self {
            host,
            folder: folder.to_owned(),
            staged_at: staged.last_written(),
            staged,
            restaged: OnceLock::new(),
            promises,
            doubts,
            live: None,
            danger: None,
            may_search_config,
            config_search: None,
            harsh,
            kind,
        })
    }

    /// Whether the plugin has written to what its sandboxes share, which voids the plays so far. Later ones share nothing.
    pub(super) fn restage_if_written(&self, workplace: &Workplace) -> Result<bool, RunError> {
        if self.restaged.get().is_some() || self.staged.last_written() <= self.staged_at {
            return Ok(false);
        }
        Ok(self.restaged.set(Staged::unshared(&fresh_copy(&self.folder, workplace)?)).is_ok())
    }

    pub fn loading(&self, reading: Reading) -> &Loading {
        match reading {
            Reading::Harsh => &self.harsh,
            Reading::Kind => &self.kind,
        }
    }

    pub(super) fn play(&self, scenario: TomlFile, reading: Reading, workplace: &Workplace) -> Play {
        let plugin = self.loading(reading).plugin.clone();
        Play {
            host: self.host.facts().id.to_owned(),
            staged: self.restaged.get().unwrap_or(&self.staged).subfolder(&plugin.subfolder),
            tools: workplace.tools.folder.clone(),
            live: self.live.as_ref().map(|live| live.program.clone()),
            promises: self.promises.clone(),
            seed: 0,
            keep: false,
            plugin,
            scenario,
            reading,
        }
    }

    pub fn standard(&self, reading: Reading, seed: u64) -> Standard<'_> {
        Standard { host: self.host, plugin: &self.loading(reading).plugin, promises: &self.promises, seed }
    }
}

fn fresh_copy(folder: &Path, workplace: &Workplace) -> Result<PathBuf, RunError> {
    let copy = workplace.fresh_path("plugin");
    copy_tree(folder, &copy).map_err(|cause| RunError::Staging { folder: folder.to_owned(), cause })?;
    Ok(copy)
}

fn load(host: &dyn Host, folder: &Path, doubts: &Doubts) -> Result<Loading, RunError> {
    match host.load(folder, doubts) {
        Ok(plugin) => Ok(Loading { plugin, refusal: None }),
        Err(LoadError::Refused(why)) => Ok(Loading { plugin: Loaded::default(), refusal: Some(why) }),
        Err(choice) => Err(choice.into()),
    }
}

/// Settles the promises that depend on what the plugin declares.
fn resolve(mut promises: Promises, host: &dyn Host, plugin: &Loaded) -> Promises {
    if promises.end_of_turn == EndOfTurn::ContinuesOrBackground && host.hooks().is_some() {
        let background = plugin.hooks_on(Event::Stop).any(|hook| hook.background);
        promises.end_of_turn = if background { EndOfTurn::Background } else { EndOfTurn::Continues };
    }
    promises.mcp |= !plugin.servers.is_empty() || !plugin.dropped_servers.is_empty();
    promises
}
