//! How the real host loads the plugin. With `--live`, this replaces what the emulated loader says.
//!
//! One turn is played with a [traced copy](super::traced_copy), in the real host and in the emulation. The real host
//! decides whether the plugin loads, which hooks run and which skills are listed. The emulated loader only supplies
//! the explanations, and its word stands for what that turn cannot show.

use std::collections::BTreeSet;
use std::path::Path;

use super::plugin_under_test::fresh_copy;
use super::traced_copy::{TracedHook, hooks_that_ran, number_in, trace_hooks};
use super::{PluginUnderTest, RunEnv, RunError};
use crate::host::Loading;
use crate::host::common::{refused_plugin, skills};
use crate::host::{Assume, Unknowns};
use crate::model::{Hook, LoadedPlugin, Mode, Source, Transcript};
use crate::plugin::Staged;
use crate::text::{TomlFile, quote};
use crate::worker::{Pool, Work};

const ONE_TURN: &str = "title = 'One turn'\n[[step]]\nsay = 'weather forecast'\ntool = 'touch note'\n";
/// The time limit of a hook that only the real host has loaded. Its true limit is not known.
const ASSUMED_TIMEOUT_MS: u64 = 60_000;

/// The traced copy, and what is known about it before the real host gets it.
struct Trial {
    staged: Staged,
    hooks: Vec<TracedHook>,
    /// The traced hooks that the emulated loader accepts.
    loaded: BTreeSet<usize>,
    /// The traced hooks that run in the emulation.
    expected: BTreeSet<usize>,
}

impl PluginUnderTest {
    /// Installs the plugin in the real host, whatever the emulated loader says, and adopts what the host did.
    pub(super) fn load_in_real_host(&mut self, run_env: &RunEnv) -> Result<(), RunError> {
        let emulated_refusal = self.loading(Assume::Best).refusal.clone();
        // The host installs the plugin from a marketplace of ours, so it has no word on the author's own marketplace.
        if emulated_refusal.as_ref().is_some_and(|why| why.contains("marketplace")) {
            return Ok(());
        }
        let mut plugin = match emulated_refusal {
            Some(_) => refused_plugin::outline(self.host.info(), &self.folder),
            None => self.plugin().clone(),
        };
        let root = self.folder.join(&plugin.subfolder);
        let trial = self.prepare_trial(&plugin, run_env)?;
        let mut watched = plugin.clone();
        watched
            .standing_text
            .extend(plugin.skills.iter().flat_map(|skill| listing_texts(&root, &skill.path)).flatten());

        // On a busy machine a host may stall, or start a hook late. So a hook counts as lost only after two tries.
        let mut transcript = self.play_trial(&trial.staged, &watched, self.mode.clone(), run_env)?;
        if transcript.as_ref().map_or(true, |played| refusal_in(played).is_none() && !trial.lost_in(played).is_empty())
        {
            transcript = self.play_trial(&trial.staged, &watched, self.mode.clone(), run_env)?;
        }
        let transcript = transcript.map_err(RunError::RealHostFailed)?;

        let seen = transcript.steps.iter().flat_map(|record| &record.observed.seen);
        let sent: Vec<&String> = seen.filter(|seen| seen.source == Source::Manifest).map(|seen| &seen.text).collect();
        let used_nothing = hooks_that_ran(&transcript).is_empty() && sent.is_empty();
        let refusal = match (refusal_in(&transcript), emulated_refusal) {
            (Some(why), _) => Some(why.clone()),
            (None, Some(why)) if used_nothing => Some(format!("it ran none of the hooks. The likely reason: {why}")),
            (None, None) if used_nothing && !trial.expected.is_empty() => Some("it ran none of the hooks".to_owned()),
            _ => None,
        };
        trial.adopt_hooks(&mut plugin, &transcript);
        for skill in &mut plugin.skills {
            let Some(texts) = listing_texts(&root, &skill.path) else { continue };
            if texts.iter().any(|text| sent.contains(&text)) {
                skill.unlisted = None;
            } else {
                skill.unlisted.get_or_insert("the real host did not tell the model about it".to_owned());
            }
        }
        self.settle_loading(Loading { plugin, refusal });
        Ok(())
    }

    fn prepare_trial(&self, plugin: &LoadedPlugin, run_env: &RunEnv) -> Result<Trial, RunError> {
        let copy = fresh_copy(&self.folder, run_env)?;
        let hooks = trace_hooks(&copy.join(&plugin.subfolder))
            .map_err(|cause| RunError::Staging { folder: self.folder.clone(), cause })?;
        let mut trial =
            Trial { staged: Staged::shared(&copy), hooks, loaded: BTreeSet::new(), expected: BTreeSet::new() };
        if let Ok(traced) = self.host.load(&copy, &Unknowns::new(Assume::Best)) {
            let all_hooks = traced.all_hooks().map(|(_, hook)| hook);
            trial.loaded = all_hooks.filter_map(|hook| number_in(&hook.command)).collect();
            let emulated = self.play_trial(&trial.staged, &traced, Mode::Emulated, run_env)?;
            trial.expected = hooks_that_ran(&emulated.unwrap_or_default()).into_keys().collect();
        }
        Ok(trial)
    }

    /// Plays the turn. The inner error says why the harness or the host failed.
    fn play_trial(
        &self,
        staged: &Staged,
        plugin: &LoadedPlugin,
        mode: Mode,
        run_env: &RunEnv,
    ) -> Result<Result<Transcript, String>, RunError> {
        let mut play = self.trial_play(TomlFile { name: "one turn".to_owned(), text: ONE_TURN.to_owned() }, run_env);
        play.staged = staged.part_for(plugin);
        play.plugin = plugin.clone();
        play.mode = mode;
        // The traced hooks call `rsrs`, whichever engine the plugin is for.
        play.promises = self.host.promises();
        let mut job = Some(((), run_env.job(Work::Play(Box::new(play)))));
        let ((), played) =
            Pool::new(1, &run_env.interrupted).next_played(|| job.take())?.ok_or(RunError::Interrupted)?;
        Ok(played.transcript)
    }
}

impl Trial {
    /// Returns the hooks that run in the emulation, and did not run in `real`.
    fn lost_in(&self, real: &Transcript) -> Vec<&TracedHook> {
        let ran = hooks_that_ran(real);
        self.expected.iter().filter(|number| !ran.contains_key(number)).map(|number| &self.hooks[*number]).collect()
    }

    /// Corrects the plugin's hooks by what ran in `real`.
    fn adopt_hooks(&self, plugin: &mut LoadedPlugin, real: &Transcript) {
        let ran = hooks_that_ran(real);
        for (number, event) in &ran {
            let (Some(traced), Some(event)) = (self.hooks.get(*number), event) else { continue };
            if self.expected.contains(number) {
                continue;
            }
            // The emulation dropped this hook, or its matcher did not select it.
            plugin.hooks.retain(|hook| !(hook.event == *event && hook.command == traced.command));
            plugin.hooks.push(Hook {
                event: *event,
                command: traced.command.clone(),
                file: traced.file.clone(),
                timeout_ms: ASSUMED_TIMEOUT_MS,
                ..Hook::default()
            });
        }

        // A plugin may hold hook files for other hosts. They are not this host's loss.
        let mut files_in_use = BTreeSet::new();
        let mut unused = Vec::new();
        for (number, traced) in self.hooks.iter().enumerate() {
            if ran.contains_key(&number) || self.loaded.contains(&number) {
                files_in_use.insert(&traced.file);
            } else {
                unused.push(traced);
            }
        }
        let is_named = |file: &str| plugin.dropped_hooks.iter().any(|why| why.contains(file));
        let is_confirmed = unused.iter().any(|traced| files_in_use.contains(&traced.file) || is_named(&traced.file));
        if !is_confirmed && !ran.is_empty() {
            plugin.dropped_hooks.clear();
        }
        for traced in self.lost_in(real) {
            let command = quote(&traced.command);
            plugin.dropped_hooks.push(format!("`{}`: the real host did not run the hook {command}", traced.file));
        }
    }
}

fn refusal_in(transcript: &Transcript) -> Option<&String> {
    transcript.steps.first()?.observed.refusal.as_ref()
}

/// Returns the texts of which every list of skills would have one: the skill's path, and a part of its description that
/// no host would escape or cut.
///
/// Returns `None` if the skill has no description, or asks not to be offered to the model.
fn listing_texts(root: &Path, skill: &str) -> Option<[String; 2]> {
    let whole = std::fs::read_to_string(root.join(skill)).ok()?.to_lowercase().replace(['-', '_'], "");
    if whole.contains("disablemodelinvocation: true") {
        return None;
    }
    let description = skills::read(root, Path::new(skill)).ok()?.description?;
    let start: String = description.chars().take(80).collect();
    let plain_runs = start.split(|character: char| !character.is_alphanumeric() && character != ' ');
    let longest = plain_runs.map(str::trim).max_by_key(|run| run.len()).filter(|run| !run.is_empty())?;
    Some([skill.to_owned(), longest.to_owned()])
}
