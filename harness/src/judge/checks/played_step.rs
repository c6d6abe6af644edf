//! One step of a scenario, together with the record of what happened in it.

use crate::judge::Criteria;
use crate::model::{Feature, Seen, Source, StepRecord, Transcript};
use crate::scenario::{MarkedMemory, Markers, Scenario, Start, Step};

/// One played step, and all that a check may compare it with.
#[derive(Clone, Copy)]
pub struct PlayedStep<'a> {
    pub criteria: &'a Criteria<'a>,
    pub scenario: &'a Scenario,
    pub transcript: &'a Transcript,
    pub index: usize,
}

impl<'a> PlayedStep<'a> {
    /// The step as the scenario describes it.
    pub fn step(self) -> &'a Step {
        self.scenario.steps[self.index].get_ref()
    }

    /// What happened in the step.
    pub fn record(self) -> &'a StepRecord {
        &self.transcript.steps[self.index]
    }

    /// Returns another step of the same scenario.
    pub fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// Returns the step with this name. That it exists was checked when the file was parsed.
    pub fn named(self, name: &str) -> Self {
        self.at(self.scenario.step_named(name).unwrap_or(self.index))
    }

    pub fn earlier_steps(self) -> impl Iterator<Item = Self> {
        (0..self.index).map(move |index| self.at(index))
    }

    pub fn markers(self) -> Markers {
        Markers::new(self.criteria.seed)
    }

    /// Returns the scenario's memories with these names, as the engine holds them.
    pub fn memories(self, names: &[String]) -> Vec<MarkedMemory> {
        let wanted = self.scenario.memories.iter().filter(|(name, _)| names.contains(name));
        wanted.map(|(name, memory)| self.markers().memory(name, memory)).collect()
    }

    pub fn all_memories(self) -> Vec<MarkedMemory> {
        self.markers().all_memories(self.scenario)
    }

    /// Returns this step, and the earlier steps of the same conversation.
    fn conversation(self) -> Vec<&'a StepRecord> {
        let mut records = Vec::new();
        for index in (0..=self.index).rev() {
            let earlier = self.at(index);
            let is_same_session = earlier.record().session == self.record().session;
            if is_same_session {
                records.insert(0, earlier.record());
            }
            if earlier.step().moves()
                || (is_same_session && earlier.step().start.is_some_and(|start| start != Start::Resume))
            {
                break;
            }
        }
        records
    }

    /// Returns the plugin text that the model has in this step: what is new, and what the host has kept.
    pub fn still_seen(self) -> Vec<&'a Seen> {
        let host = self.criteria.host.info();
        let keeps_all = !host.has(Feature::FleetingText) && !host.has(Feature::Gateway);
        let mut texts = Vec::new();
        for record in self.conversation() {
            let has_all = keeps_all || std::ptr::eq(record, self.record());
            texts.extend(
                record.observed.seen.iter().filter(|seen| has_all || record.observed.kept.contains(&seen.text)),
            );
        }
        texts
    }

    /// Returns the text from these sources that the model has in this step.
    pub fn text_so_far(self, sources: &[Source]) -> String {
        let wanted = self.still_seen().into_iter().filter(|seen| sources.contains(&seen.source));
        wanted.map(|seen| seen.text.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Returns the plugin text that has come with this conversation's prompts, and that the model still has.
    pub fn context_so_far(self) -> String {
        self.text_so_far(&[Source::Start, Source::Prompt, Source::Late])
    }

    /// Returns all plugin text that is new to the model in this step.
    pub fn new_text(self) -> String {
        self.record().observed.seen.iter().map(|seen| seen.text.as_str()).collect::<Vec<_>>().join("\n")
    }
}
