//! Finds the config places that a plugin reads, when its author has not promised any.
//!
//! One turn is played without a config file, and one with a file in each known place. The file sets several keys at
//! once, so a place counts as read even if the plugin gets one of them wrong.

use super::{PluginUnderTest, RunEnv, RunError};
use crate::host::Assume;
use crate::model::{
    CONFIG_NAME, Cause, ConfigPlace, Feature, Finding, MAX_CONFIG_PLACES, Mode, Rule, Transcript, Verdict,
};
use crate::plugin::own_files;
use crate::text::{TomlFile, name_of};
use crate::worker::{Job, Pool, Work};

/// The scenario id of the finding that says which places were found.
pub const CONFIG_SEARCH_SCENARIO: &str = "config/places";

const TURN: &str = r#"
title = "One turn"

[memories]
first = { title = "deploy pipeline builds with vite", score = 0.91 }
second = { title = "deploy pipeline freezes on friday", score = 0.89 }

[[step]]
say = "deploy pipeline"
"#;
const SETTINGS: &str = "config = { enabled = false, recall_limit = 1, recall_threshold = 0.9, min_prompt_chars = 100, \
                        skip_prefixes = ['deploy'], session_rules = false, store_nudge_every = 0, log = false }";

/// The places that were tried, and those of them that the plugin reads.
pub struct ConfigSearch {
    tried: Vec<ConfigPlace>,
    found: Vec<ConfigPlace>,
}

/// What a turn shows of a plugin's settings. It leaves out the wording, which may vary by itself.
#[derive(PartialEq)]
struct TurnEffects {
    /// Each engine call's operation, and how many hits it returned.
    calls: Vec<(String, usize)>,
    titles_shown: usize,
    continuations: u32,
    logs: bool,
}

impl PluginUnderTest {
    /// Replaces the host's default config places by those that the plugin reads, unless the author has promised some.
    pub fn find_config_places(&mut self, run_env: &RunEnv, jobs: usize) -> Result<(), RunError> {
        if self.may_search_config && self.danger.is_none() && self.loading(Assume::Best).refusal.is_none() {
            self.config_search = self.search(run_env, jobs)?;
        }
        // If the plugin reads none of them, the defaults stay, and the scenarios show which settings have no effect.
        if let Some(ConfigSearch { found, .. }) = &self.config_search
            && !found.is_empty()
        {
            let has_known_order = found.iter().all(|place| self.promises.config_places.contains(place));
            self.promises.config_unordered |= !has_known_order;
            self.promises.config_places = found.iter().take(MAX_CONFIG_PLACES).cloned().collect();
        }
        Ok(())
    }

    /// Whether the promised config places are those that the plugin was seen to read.
    pub(super) fn has_found_config_places(&self) -> bool {
        self.config_search.as_ref().is_some_and(|search| !search.found.is_empty())
    }

    /// The finding that says which places the plugin reads, if they were searched for.
    pub fn config_finding(&self, seed: u64) -> Option<Finding> {
        let ConfigSearch { tried, found } = self.config_search.as_ref()?;
        let criteria = self.criteria(Assume::Best, seed);
        let finding = |verdict, message| criteria.finding(CONFIG_SEARCH_SCENARIO, Rule::ConfigKeys, verdict, message);
        if !found.is_empty() {
            return Some(finding(Verdict::Pass, format!("the plugin reads its settings from {}", describe(found))));
        }
        let advice = "If it reads another file, name that in `config_places` in `respire-conform.toml`. If it has no \
                      settings, set `config_places` and `config_keys` to `[]` there.";
        let message = format!("the plugin reads its settings from none of these places: {}", describe(tried));
        Some(Finding { cause: Some(Cause { text: advice.to_owned(), key: None }), ..finding(Verdict::Fail, message) })
    }

    /// Plays the turns. Returns `None` if one could not be played, or if the plugin does nothing that a setting could change.
    fn search(&self, run_env: &RunEnv, jobs: usize) -> Result<Option<ConfigSearch>, RunError> {
        let tried = self.known_places();
        let mut turns = vec![(0, self.turn_with(None, run_env))];
        for (index, place) in tried.iter().enumerate() {
            turns.push((index + 1, self.turn_with(Some(place), run_env)));
        }
        let mut turns = turns.into_iter();
        let mut pool = Pool::new(jobs, &run_env.interrupted);
        let mut all_effects = Vec::new();
        while let Some((index, played)) = pool.next_played(|| turns.next())? {
            let Some(effects) = played.transcript.ok().as_ref().and_then(TurnEffects::of) else { return Ok(None) };
            all_effects.push((index, effects));
        }
        all_effects.sort_by_key(|(index, _)| *index);
        let Some(((_, usual), configured)) = all_effects.split_first() else { return Ok(None) };
        if configured.len() < tried.len() || (usual.calls.is_empty() && usual.continuations == 0) {
            return Ok(None);
        }
        let differing = tried.iter().zip(configured).filter(|(_, (_, effects))| effects != usual);
        let found = differing.map(|(place, _)| place.clone()).collect();
        Ok(Some(ConfigSearch { tried, found }))
    }

    /// The places that published plugins use, and any where this plugin ships a config file.
    fn known_places(&self) -> Vec<ConfigPlace> {
        let plugin = self.plugin();
        let mut places = Vec::new();
        if self.host.info().has(Feature::InheritedEnv) {
            places.push(ConfigPlace::Variable);
        }
        if self.host.data(plugin).is_some() {
            places.push(ConfigPlace::Data);
        }
        places.extend([ConfigPlace::InPlugin(format!("hooks/{CONFIG_NAME}")), ConfigPlace::Root]);
        let root = self.folder.join(&plugin.subfolder);
        for file in own_files(&root).filter(|file| file.ends_with(CONFIG_NAME)).take(MAX_CONFIG_PLACES) {
            let path = file.strip_prefix(&root).unwrap_or(&file).display().to_string();
            if path != CONFIG_NAME && !places.contains(&ConfigPlace::InPlugin(path.clone())) {
                places.push(ConfigPlace::InPlugin(path));
            }
        }
        places
    }

    /// Makes the job for one turn with a config file in `place`. It is always emulated, because a real host would take seconds to start for each place.
    fn turn_with(&self, place: Option<&ConfigPlace>, run_env: &RunEnv) -> Job {
        let text = if place.is_some() { format!("{TURN}{SETTINGS}") } else { TURN.to_owned() };
        let mut play = self.trial_play(TomlFile { name: "one turn".to_owned(), text }, run_env);
        play.mode = Mode::Emulated;
        play.promises.config_places = place.cloned().into_iter().collect();
        run_env.job(Work::Play(Box::new(play)))
    }
}

impl TurnEffects {
    /// Returns `None` if the harness had to stop the plugin, so that the turn shows nothing reliable.
    fn of(transcript: &Transcript) -> Option<Self> {
        if transcript.cut_short.is_some() {
            return None;
        }
        let turn = transcript.steps.first()?;
        let mut calls: Vec<_> = turn.calls.iter().map(|call| (name_of(call.operation), call.hits.len())).collect();
        calls.sort();
        Some(Self {
            calls,
            titles_shown: ["vite", "friday"].iter().filter(|word| turn.context().contains(**word)).count(),
            continuations: turn.observed.continuations,
            logs: !turn.log.new_lines.is_empty(),
        })
    }
}

fn describe(places: &[ConfigPlace]) -> String {
    let describe_one = |place: &ConfigPlace| match place {
        ConfigPlace::Variable => "the file named by `RESPITE_CONFIG`".to_owned(),
        ConfigPlace::Data => format!("`{CONFIG_NAME}` in the host's data folder"),
        ConfigPlace::Root => format!("`./{CONFIG_NAME}`"),
        other => format!("`{other}`"),
    };
    places.iter().map(describe_one).collect::<Vec<_>>().join(", ")
}
