//! A few turns before the scenarios, to learn what the plugin's files do not say.

use super::{PluginUnderTest, RunEnv, RunError};
use crate::engine;
use crate::model::{EndOfTurn, Feature, StepRecord};
use crate::text::TomlFile;
use crate::worker::{Pool, Work};

const ONE_TURN: &str = "title = 'One turn'\n[[step]]\nsay = 'weather forecast'\n";
/// A store without a parent, and then one with it.
const TWO_STORES: &str = "title = 'Two stores'\n[[step]]\nno_parent = true\nsay = 'remember: standup moves to nine thirty'\n\
                          [[step]]\nsay = 'remember: invoices close every quarter'\n";

impl PluginUnderTest {
    /// Finds out how a real host loads the plugin, whether the plugin continues a turn or reviews it in the background,
    /// whether a store needs a parent, and whether the plugin is safe to play.
    pub fn preflight(&mut self, run_env: &RunEnv) -> Result<(), RunError> {
        if !self.mode.observes_hooks() {
            self.load_in_real_host(run_env)?;
        }
        self.danger = run_env.danger_over_http(&self.promises);
        let is_undecided = self.promises.end_of_turn == EndOfTurn::ContinuesOrBackground;
        let if_not_calling_fake = self.danger_of_preferring_real_engine(run_env);
        let is_needed = self.danger.is_none() && (is_undecided || if_not_calling_fake.is_some());
        let steps = if is_needed { self.trial(ONE_TURN, run_env)? } else { Vec::new() };
        if is_undecided {
            let continues = steps.iter().any(|record| record.observed.continuations > 0);
            self.promises.end_of_turn = if continues { EndOfTurn::Continues } else { EndOfTurn::Background };
        }
        let calls_fake = steps.iter().any(|record| !record.calls.is_empty());
        if self.danger.is_none() && !calls_fake {
            self.danger = if_not_calling_fake;
        }
        if self.danger.is_none() && self.may_need_no_parent {
            let steps = self.trial(TWO_STORES, run_env)?;
            let writes: Vec<bool> =
                steps.iter().map(|step| step.calls.iter().any(|call| call.committed.is_some())).collect();
            self.promises.store_needs_parent = writes == [false, true];
        }
        Ok(())
    }

    /// Returns the message for a plugin that does not call the fake engine, if a real one cannot be hidden here.
    ///
    /// The plugin may be correct and have chosen the real engine, so its silence must not count against it.
    fn danger_of_preferring_real_engine(&self, run_env: &RunEnv) -> Option<String> {
        if !self.host.info().has(Feature::Turns) || engine::profile(self.promises.engine).programs.is_empty() {
            return None;
        }
        let why = run_env.unisolated.as_ref()?;
        let engine = run_env.real_engines.probed.first()?;
        Some(format!(
            "not played: the plugin does not call the engine on PATH, and may prefer the real one at {}, which cannot be \
             hidden here ({why}). Move that file aside, allow unprivileged user namespaces, or run in a container without it",
            engine.display()
        ))
    }

    /// Plays a small scenario. If that fails, it returns no steps, and the scenarios report the same error.
    fn trial(&self, text: &str, run_env: &RunEnv) -> Result<Vec<StepRecord>, RunError> {
        let scenario = TomlFile { name: "trial".to_owned(), text: text.to_owned() };
        let play = self.trial_play(scenario, run_env);
        let mut job = Some(((), run_env.job(Work::Play(Box::new(play)))));
        let played = Pool::new(1, &run_env.interrupted).next_played(|| job.take())?;
        Ok(played.and_then(|((), played)| played.transcript.ok()).unwrap_or_default().steps)
    }
}
