//! One event of a session: which hooks run for it, and what their effects do to the session.

use std::collections::HashSet;
use std::sync::Arc;

use super::runner::{FinishedHook, HookCall, Played};
use super::session::HookSession;
use crate::host::{Effect, EventData, Happening, HookText};
use crate::model::{Event, Hook, Seen, Source};
use crate::os::value_or_panic;

/// A hook's demand to block the prompt, deny the tool or continue the turn.
pub(super) struct Block {
    pub reason: String,
    pub ends_turn: bool,
    /// Whether `reason` is the hook's own answer to the user.
    pub is_answer: bool,
    /// The name of the event whose hook made the demand.
    pub event_name: String,
    /// The texts that the model gets from this demand, and from the demands of other hooks.
    pub for_model: Vec<Seen>,
}

impl HookSession {
    /// Runs the hooks of an event. The context that they add is kept for the model's next request.
    pub(super) fn fire(&mut self, event_data: &EventData, source: Source) -> Played<Option<Block>> {
        let history = Arc::new(self.runner.write_history(event_data, &self.turn));
        let keys = std::mem::take(&mut self.own_keys);
        let stdin = self.stdin.take();
        if let Some(why) = self.runner.why_untrusted() {
            self.observed.distrust = Some(why);
            return Ok(None);
        }
        let hooks = self.hooks_for(event_data);
        if hooks.is_empty() || !self.runner.host.fires(event_data, &self.turn) {
            return Ok(None);
        }
        let calls = self.runner.prepare(hooks, &self.payload_with(event_data, keys), stdin.as_deref(), &self.turn)?;
        let (background, awaited): (Vec<HookCall>, Vec<HookCall>) =
            calls.into_iter().partition(|call| call.hook.background);
        if !background.is_empty() {
            let runner = self.runner.clone();
            let turn = self.turn.clone();
            let history = Arc::clone(&history);
            self.background.push(std::thread::spawn(move || {
                // The history files must exist until these hooks have ended too.
                let _history = history;
                runner.run_all(&background, &turn)
            }));
        }
        let finished = self.runner.run_all(&awaited, &self.turn)?;
        Ok(self.record(finished, source))
    }

    /// Returns the hooks that the host runs for this event, in the order of their declaration.
    fn hooks_for(&self, event_data: &EventData) -> Vec<Hook> {
        let mut commands = HashSet::new();
        let mut hooks = Vec::new();
        let declared = self.declared_for(event_data.event());
        for hook in &declared {
            if !self.runner.host.selects(hook, event_data) {
                continue;
            }
            let is_new_command = commands.insert((&hook.command, &hook.args, &hook.condition));
            if is_new_command || !self.runner.behaviour.merges_equal_commands {
                hooks.push(hook.clone());
            }
        }
        hooks
    }

    /// Records the finished hooks and applies their effects. If several hooks block, the first one decides.
    fn record(&mut self, finished: Vec<FinishedHook>, source: Source) -> Option<Block> {
        let host = self.runner.host;
        let mut block: Option<Block> = None;
        for FinishedHook { hook, run, outcome } in finished {
            if Event::ALL.contains(&hook.event) {
                self.observed.hooks.get_or_insert_default().push(run);
            } else {
                self.observed.other_hooks.push(run);
            }
            if let Some(text) = outcome.beside {
                self.waiting.push(Seen { source, framed: host.frame(source, &text, &hook, &self.turn), text });
            }
            for HookText { text, framed, label, is_fleeting } in outcome.texts {
                self.turn.note(Happening::Context, &text, label.as_deref());
                self.fleeting.extend(is_fleeting.then(|| text.clone()));
                self.waiting.push(Seen { source, text, framed });
            }
            let demand = |reason: &str, ends_turn| Block {
                reason: reason.to_owned(),
                ends_turn,
                is_answer: false,
                event_name: hook.event_name().to_owned(),
                for_model: Vec::new(),
            };
            match outcome.effect {
                Effect::Nothing => {}
                Effect::Context(text) if text.trim().is_empty() => {}
                Effect::Context(text) => {
                    let framed = outcome.framed.unwrap_or_else(|| host.frame(source, &text, &hook, &self.turn));
                    self.waiting.push(Seen { source, text, framed });
                }
                Effect::Block(reason) => {
                    let source = if hook.event == Event::Stop { Source::Reminder } else { source };
                    let framed = match outcome.framed {
                        Some(framed) => framed,
                        None if hook.event == Event::Tool => host.frame_denial(&reason),
                        None => host.frame(source, &reason, &hook, &self.turn),
                    };
                    let seen = Seen { source, text: reason.clone(), framed };
                    match &mut block {
                        None => block = Some(Block { for_model: vec![seen], ..demand(&reason, false) }),
                        Some(first) if self.runner.behaviour.gives_every_reason => first.for_model.push(seen),
                        Some(_) => {}
                    }
                }
                Effect::EndTurn => {
                    block.get_or_insert(demand("the hook ended the turn", true));
                }
                Effect::Answer(answer) => {
                    block.get_or_insert(Block { is_answer: true, ..demand(&answer, true) });
                }
            }
        }
        block
    }

    /// Waits for the `async` hooks, and records them.
    pub(super) fn await_background(&mut self) -> Played<()> {
        for thread in std::mem::take(&mut self.background) {
            let finished = value_or_panic(thread.join())?;
            self.record(finished, Source::Late);
        }
        Ok(())
    }
}
