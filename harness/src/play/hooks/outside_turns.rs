//! The events of an emulated session that are not part of the user's turns: compaction, `/clear`, the session's end,
//! the end of a tool call, and subagents.

use serde_json::{Value, json};

use super::firing::Block;
use super::runner::Played;
use super::session::HookSession;
use crate::host::{EventData, Happening, Occasion, StartAfterCompaction};
use crate::model::{Delivery, Event, Hook, Seen, Source};
use crate::scenario::{Prompt, Start, ToolUse};

/// How often the user asks for a compaction that a hook cancels.
const COMPACTION_TRIES: usize = 3;

impl HookSession {
    /// Fires what comes before a session that starts by a compaction or by `/clear`.
    pub(super) fn leave_earlier_conversation(&mut self) -> Played<()> {
        if self.start == Some(Start::Compact) {
            return self.compact();
        }
        let earlier = self.runner.saved_sessions().last().cloned();
        if self.start == Some(Start::Clear)
            && let Some(reason) = self.runner.host.session_life().reason_at_clear
            && let Some(earlier) = earlier
        {
            let own = std::mem::replace(&mut self.turn, earlier);
            self.end_session(reason)?;
            self.turn = own;
        }
        Ok(())
    }

    fn compact(&mut self) -> Played<()> {
        let life = self.runner.host.session_life();
        let mut tries = 1;
        while let Some(block) = self.fire_other(Event::PreCompact, "manual", Value::Null)? {
            if tries == COMPACTION_TRIES {
                self.observed.compaction = Some(Delivery::Blocked(block.reason));
                self.start = None;
                return Ok(());
            }
            tries += 1;
        }
        self.observed.compaction = Some(Delivery::Delivered);
        self.fire_other(Event::PostCompact, "manual", Value::Null)?;
        let earlier_texts = std::mem::take(&mut self.turn.prompt_texts);
        if life.keeps_prompt_text {
            self.waiting.extend(earlier_texts.into_iter().map(|seen| Seen { source: Source::Late, ..seen }));
        }
        if life.start_after_compaction == StartAfterCompaction::Unheard {
            // The host ends the summary like a turn, and obeys no hook there.
            self.stop(false)?;
            self.fire(&EventData::Start { source: "compact".to_owned() }, Source::Start)?;
            self.waiting.retain(|seen| seen.source != Source::Start);
        }
        if life.start_after_compaction != StartAfterCompaction::Heard {
            self.start = None;
        }
        Ok(())
    }

    pub(super) fn end_session(&mut self, reason: &str) -> Played<()> {
        self.fire_other(Event::End, reason, Value::Null).map(drop)
    }

    pub(super) fn after_tool(&mut self, call: &ToolUse) -> Played<()> {
        self.fire_other(Event::AfterTool, &call.name, json!(call.input)).map(drop)
    }

    /// Fires the events of a subagent that gets `prompt`. What the hooks say goes to the subagent, and is not kept.
    pub(super) fn run_subagent(&mut self, prompt: &Prompt) -> Played<()> {
        let life = self.runner.host.session_life();
        let waiting = std::mem::take(&mut self.waiting);
        let history = self.turn.history.clone();
        self.turn.request = 0;
        self.turn.note(Happening::Prompt, &prompt.parts.join("\n"), None);
        for event in life.subagent_events {
            let event_data = match event {
                Event::Prompt => EventData::Prompt { parts: prompt.parts.clone(), image: None, refired: false },
                Event::Stop => EventData::Stop { active: false, reply: "Done.".to_owned() },
                _ => {
                    self.fire_other(*event, "explore", prompt.parts.join("\n").into())?;
                    continue;
                }
            };
            self.own_keys = (life.subagent_keys)();
            self.fire(&event_data, Source::Late)?;
        }
        self.waiting = waiting;
        self.turn.history = history;
        Ok(())
    }

    /// Returns the hooks that the plugin declares for `event`, each with the time that the host gives it.
    pub(super) fn declared_for(&self, event: Event) -> Vec<Hook> {
        let plugin = &self.turn.installed.plugin;
        let limit_ms = if event == Event::End { self.runner.host.session_life().end_limit_ms } else { u64::MAX };
        let mut hooks: Vec<Hook> = plugin.hooks_on(event).cloned().collect();
        let is_for_event = |(name, hook): &&(String, Hook)| match hook.host_event {
            Some(_) => hook.event == event,
            None => name == event.name(),
        };
        for (_, hook) in plugin.other_hooks.iter().filter(is_for_event) {
            hooks.push(Hook { event, timeout_ms: hook.timeout_ms.min(limit_ms), ..hook.clone() });
        }
        hooks
    }

    /// Fires an event outside a turn, if the host has it and the plugin has a hook for it.
    fn fire_other(&mut self, event: Event, subject: &str, input: Value) -> Played<Option<Block>> {
        if self.declared_for(event).is_empty() {
            return Ok(None);
        }
        let event_data = EventData::Other { event, subject: subject.to_owned() };
        let common = self.runner.host.payload(&event_data, &self.turn);
        let transcript = common["transcript_path"].as_str().unwrap_or_default().to_owned();
        let occasion = Occasion { subject: subject.to_owned(), input, transcript };
        let Some(keys) = (self.runner.host.session_life().keys)(event, &occasion) else { return Ok(None) };
        self.own_keys = keys;
        self.fire(&event_data, if event == Event::AfterTool { Source::Tool } else { Source::Late })
    }

    /// Returns the event's payload with the members of the object `keys`.
    pub(super) fn payload_with(&self, event_data: &EventData, keys: Value) -> Value {
        let mut payload = self.runner.host.payload(event_data, &self.turn);
        if let (Value::Object(payload), Value::Object(keys)) = (&mut payload, keys) {
            let lacking = (self.runner.host.session_life().lacks)(event_data.event());
            payload.retain(|key, _| !lacking.contains(&key.as_str()));
            payload.extend(keys);
        }
        payload
    }
}
