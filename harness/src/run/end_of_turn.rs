//! Which of its two ways a plugin ends a turn in, on a host where no file of the plugin's says so.

use std::sync::atomic::AtomicBool;

use super::schedule::Schedule;
use super::worker::{Job, Play};
use super::{Subject, Workplace};
use crate::host::Reading;
use crate::plugin::EndOfTurn;
use crate::toml_file::TomlFile;

const ONE_TURN: &str = "title = 'One turn'\n[[step]]\nsay = 'weather forecast'\n";

impl Subject {
    /// Plays one turn. A plugin that does not continue it is held to a background review.
    pub fn settle_end_of_turn(&mut self, workplace: &Workplace, interrupted: &AtomicBool) {
        if self.promises.end_of_turn != EndOfTurn::ContinuesOrBackground {
            return;
        }
        let play = Play {
            host: self.host.facts().id.to_owned(),
            plugin: self.loading(Reading::Kind).plugin.clone(),
            staged: self.staged.clone(),
            tools: workplace.tools.folder.clone(),
            live: self.live.as_ref().map(|live| live.program.clone()),
            promises: self.promises.clone(),
            scenario: TomlFile { name: "one turn".to_owned(), text: ONE_TURN.to_owned() },
            seed: 0,
            reading: Reading::Kind,
            keep: false,
        };
        let isolation = workplace.unisolated.is_none().then(|| workplace.real_engines.clone());
        let mut job =
            Some(((), Job { sandbox: workplace.fresh_path("sandbox"), isolation, play: Some(play), errand: None }));
        let played = Schedule::new(1, interrupted).next_played(|| job.take());
        // Whatever kept this turn from being played shows again in the scenarios.
        let steps = played.and_then(|((), played)| played.transcript.ok()).unwrap_or_default().steps;
        let continues = steps.iter().any(|record| record.observed.continuations > 0);
        self.promises.end_of_turn = if continues { EndOfTurn::Continues } else { EndOfTurn::Background };
    }
}
