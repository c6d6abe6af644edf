//! The events that some hosts fire before each model request of a turn, and after each reply.

use super::firing::Block;
use super::runner::Played;
use super::session::HookSession;
use crate::host::{EventData, Happening};
use crate::model::{Seen, Source};

/// The prompt of a turn in which a scenario fires only a later event. No hook gets it as a new prompt.
const UNSEEN_PROMPT: &str = "Go on with the task.";

impl HookSession {
    /// Lets the host ask the model again in the same turn. Returns false if a hook ends the turn instead.
    pub(super) fn ask_again(&mut self, source: Source) -> Played<bool> {
        self.turn.request += 1;
        if !self.runner.behaviour.fires_around_requests {
            return Ok(true);
        }
        if self.fire(&EventData::later_request(), source)?.is_some() {
            return Ok(false);
        }
        self.observed.seen.append(&mut self.waiting);
        Ok(true)
    }

    /// Fires the event for a reply of the model. The scenario's own stdin stays for the Stop that follows.
    pub(super) fn after_reply(&mut self, source: Source) -> Played<Option<Block>> {
        if !self.runner.behaviour.fires_around_requests {
            return Ok(None);
        }
        let stdin = self.stdin.clone();
        let block = self.fire(&EventData::reply(), source)?;
        self.stdin = stdin.filter(|_| block.is_none());
        Ok(block)
    }

    /// Gives the model a tool's result. Returns false if a hook ends the turn before the model can answer.
    pub(super) fn return_tool_result(&mut self) -> Played<bool> {
        match self.after_reply(Source::Tool)? {
            Some(block) if block.ends_turn => return Ok(false),
            // The turn goes on anyway, so a demand to continue it only adds text.
            Some(block) => {
                self.waiting.extend(block.for_model.into_iter().map(|seen| Seen { source: Source::Tool, ..seen }))
            }
            None => {}
        }
        self.ask_again(Source::Tool)
    }

    /// Puts a prompt into an empty history, because no host calls a tool or ends a turn without one.
    pub(super) fn imagine_prompt(&mut self) {
        if self.turn.history.iter().all(|entry| entry.is != Happening::Prompt) {
            self.turn.note(Happening::Prompt, UNSEEN_PROMPT, None);
        }
    }
}
