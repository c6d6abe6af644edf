//! One session of an emulated command-hook host. It decides which events a turn fires, and what reaches the model.

use std::path::PathBuf;
use std::thread::JoinHandle;

use serde_json::{Value, json};

use super::firing::Block;
use super::runner::{FinishedHook, HookRunner, Played};
use crate::host::{EventData, Happening, InstalledPlugin, Message, StartTime, Turn};
use crate::model::{Delivery, Event, Observed, Seen, Source};
use crate::os::now_ms;
use crate::play::limits::MAX_CONTINUATIONS;
use crate::play::{PlayError, Session};
use crate::scenario::{Action, Fire, Markers, Prompt, Start, ToolStep, ToolUse, TurnAction, fact_in};
use crate::text::{clip, name_of};

/// The model's reply in every turn.
const REPLY: &str = "Done.";
const TOOL_CALL_ID: &str = "call_1";

pub(super) struct HookSession {
    pub(super) runner: HookRunner,
    pub(super) turn: Turn,
    /// How the session starts. It is `None` once SessionStart has fired.
    pub(super) start: Option<Start>,
    /// Whether the events that come before a compacted or cleared session have fired.
    pub(super) has_begun: bool,
    /// The texts that go to the model with its next request.
    pub(super) waiting: Vec<Seen>,
    /// The threads that run `async` hooks.
    pub(super) background: Vec<JoinHandle<Played<Vec<FinishedHook>>>>,
    turn_end_file: Option<PathBuf>,
    /// The text that replaces the payload of the next event.
    pub(super) stdin: Option<String>,
    /// The keys that the payload of the next event has in addition.
    pub(super) own_keys: Value,
    /// The texts of this session that the model has only until the next prompt.
    pub(super) fleeting: Vec<String>,
    pub(super) observed: Observed,
}

impl Session for HookSession {
    fn signal_turn_end(&mut self, file: PathBuf) {
        self.turn_end_file = Some(file);
    }

    fn denial_of(&mut self, tool: &ToolStep) -> Result<Option<String>, PlayError> {
        self.use_tool(self.tool_call(tool))?;
        match std::mem::take(&mut self.observed).tool {
            Some(Delivery::Blocked(reason)) => Ok(Some(reason)),
            _ => Ok(None),
        }
    }

    fn act(&mut self, action: &Action) -> Result<Observed, PlayError> {
        self.observed = Observed { hooks: Some(Vec::new()), ..Observed::default() };
        if !std::mem::replace(&mut self.has_begun, true) {
            self.leave_earlier_conversation()?;
        }
        match action {
            Action::LoneTool(command) => {
                self.fire_start_at(&[self.runner.behaviour.start])?;
                self.imagine_prompt();
                self.use_tool(self.tool_call(&ToolStep::Shell(command.clone())))?;
            }
            Action::Open => {
                self.fire_start_at(&[StartTime::WhenOpened])?;
            }
            Action::Turn(turn) => self.play_turn(turn)?,
            Action::CallTools { .. } | Action::UseServer(_) => return Err(PlayError::Unplayable),
            Action::Lone { event, prompt, stdin } => self.fire_single_event(*event, prompt, stdin.clone())?,
        }
        if let Some(file) = self.turn_end_file.take() {
            std::fs::write(file, "")?;
        }
        self.await_background()?;
        let texts = self.observed.seen.iter().map(|seen| &seen.text);
        self.observed.kept = texts.filter(|text| !self.fleeting.contains(text)).cloned().collect();
        let from_prompts = self.observed.seen.iter().filter(|seen| seen.source == Source::Prompt);
        self.turn.prompt_texts.extend(from_prompts.cloned());
        let mut saved = self.runner.saved_sessions();
        saved.retain(|turn| turn.session_id != self.turn.session_id);
        saved.push(self.turn.clone());
        Ok(std::mem::take(&mut self.observed))
    }
}

impl HookSession {
    pub fn new(runner: HookRunner, installed: InstalledPlugin, uuid: &str, start: Start) -> Self {
        let standing = installed.plugin.standing_text.iter();
        let waiting = standing
            .map(|text| Seen { source: Source::Manifest, text: text.clone(), framed: clip(text, 400) })
            .collect();
        let session_id = runner.host.session_id(uuid);
        let saved = runner.saved_sessions().iter().find(|turn| turn.session_id == session_id).cloned();
        let first_event = match start {
            // A session that this play has not seen got its start hooks when it was new.
            Start::Resume if runner.behaviour.resumes_without_start => saved.is_none().then_some(Start::Startup),
            _ => Some(start),
        };
        let turn = match saved {
            Some(saved) if matches!(start, Start::Resume | Start::Compact) => Turn { installed, ..saved },
            _ => Turn::new(installed, session_id, uuid.to_owned()),
        };
        Self {
            runner,
            turn,
            start: first_event,
            has_begun: false,
            waiting,
            background: Vec::new(),
            turn_end_file: None,
            stdin: None,
            own_keys: Value::Null,
            fleeting: Vec::new(),
            observed: Observed::default(),
        }
    }

    /// Plays a whole turn: the prompt, the tool call if there is one, and the model's replies.
    fn play_turn(&mut self, action: &TurnAction) -> Played<()> {
        self.turn.has_project = !action.no_project;
        if !self.submit(&action.prompt, None)? {
            return Ok(());
        }
        if let Some(tool) = &action.tool
            && !self.use_tool(self.tool_call(tool))?
        {
            if self.runner.behaviour.stop_after_ended_turn {
                self.stop(false)?;
            }
            return Ok(());
        }
        if action.tool.is_some() && !self.return_tool_result()? {
            let why = "a hook ended the turn after a tool call, before the model could answer";
            self.observed.prompt = Some(Delivery::Blocked(why.to_owned()));
            return Ok(());
        }
        self.reply_until_done(action)
    }

    fn tool_call(&self, tool: &ToolStep) -> ToolUse {
        match tool {
            ToolStep::Shell(command) => ToolUse {
                name: self.runner.host.shell_tool().to_owned(),
                input: [("command".to_owned(), command.clone())].into(),
            },
            ToolStep::Named(call) => call.clone(),
        }
    }

    /// Lets the model reply, again and again for as long as a Stop hook continues the turn and the host allows that.
    fn reply_until_done(&mut self, action: &TurnAction) -> Played<()> {
        let behaviour = self.runner.behaviour;
        let max_continuations = behaviour.continuations.unwrap_or(MAX_CONTINUATIONS);
        loop {
            let continuations = self.observed.continuations;
            self.add_to_history("assistant", REPLY);
            self.turn.note(Happening::Reply, REPLY, None);
            if !action.no_rollout {
                self.runner.extend_rollout(&self.turn);
            }
            let is_last_reply = continuations == max_continuations;
            if is_last_reply && !behaviour.stop_after_last {
                return Ok(());
            }
            let Some(block) = self.stop(continuations > 0)? else { return Ok(()) };
            if is_last_reply && !behaviour.stop_after_failed_request {
                return Ok(());
            }
            if let Some(reminder) = block.for_model.first()
                && let Some(text) = self.runner.host.refired_prompt(&reminder.framed)
            {
                let event_data = EventData::Prompt { parts: vec![text], image: None, refired: true };
                if self.fire(&event_data, Source::Late)?.is_some() {
                    return Ok(());
                }
            }
            if is_last_reply {
                // The host has sent the reminder, and the model's answer was an error.
                self.stop(true)?;
                return Ok(());
            }
            self.continue_turn(block);
            if !self.ask_again(Source::Reminder)? {
                return Ok(());
            }
        }
    }

    /// Fires one event outside a turn. `stdin` replaces the event's payload.
    fn fire_single_event(&mut self, event: Fire, prompt: &Prompt, stdin: Option<String>) -> Played<()> {
        if event == Fire::Prompt {
            self.submit(prompt, stdin)?;
            return Ok(());
        }
        if event == Fire::Task {
            let tag = self.runner.host.session_life().task_tag;
            let parts = vec![format!("<{tag}>\n{}\n</{tag}>", prompt.parts.join("\n"))];
            self.submit(&Prompt { parts, image: None }, stdin)?;
            return Ok(());
        }
        if event == Fire::Start {
            self.start.get_or_insert(Start::Startup);
            self.stdin = stdin;
            self.fire_start_at(&[self.runner.behaviour.start])?;
            return Ok(());
        }
        self.fire_start_at(&[self.runner.behaviour.start])?;
        self.stdin = stdin;
        if event == Fire::Subagent {
            return self.run_subagent(prompt);
        }
        if event == Fire::End {
            return self.end_session(self.runner.host.session_life().reason_at_exit);
        }
        self.imagine_prompt();
        if event == Fire::StopActive {
            self.turn.request += 1;
            self.turn.note(Happening::Reminder, "Go on.", Some(self.runner.host.event_name(Event::Stop)));
        }
        self.turn.note(Happening::Reply, REPLY, None);
        if let Some(block) = self.stop(event == Fire::StopActive)? {
            self.continue_turn(block);
        }
        Ok(())
    }

    /// Submits the user's prompt. Returns whether it reached the model.
    fn submit(&mut self, prompt: &Prompt, stdin: Option<String>) -> Played<bool> {
        self.turn.id = Markers::new(now_ms()).uuid(&self.turn.session_id, &self.turn.id);
        let mut block = self.fire_start_at(&[StartTime::WhenOpened, StartTime::BeforeFirstPrompt])?;
        let text = prompt.parts.join("\n");
        (self.turn.tool, self.turn.tool_call, self.turn.request) = (None, Value::Null, 0);
        if block.is_none() {
            self.turn.note(Happening::Prompt, &text, None);
            self.stdin = stdin;
            block = self.fire(
                &EventData::Prompt { parts: prompt.parts.clone(), image: prompt.image.clone(), refired: false },
                Source::Prompt,
            )?;
        }
        self.fire_start_at(&[StartTime::AfterFirstPrompt])?;
        // A request to store is for the plugin, so the plugin may answer it alone.
        if let Some(block) = block.take_if(|block| block.is_answer && fact_in(&text).is_some()) {
            self.turn.note(Happening::Context, &block.reason, None);
            self.waiting.push(Seen { source: Source::Prompt, framed: block.reason.clone(), text: block.reason });
            self.observed.seen.append(&mut self.waiting);
            self.observed.is_answered_by_plugin = true;
            return Ok(false);
        }
        if let Some(block) = block {
            self.waiting.retain(|seen| seen.source != Source::Prompt);
            if self.runner.behaviour.blocked_prompt_drops_start {
                self.waiting.retain(|seen| seen.source != Source::Start);
            }
            self.turn.blocked_prompts += 1;
            self.observed.prompt = Some(Delivery::Blocked(block.reason));
            return Ok(false);
        }
        self.observed.prompt = Some(Delivery::Delivered);
        self.observed.model_asked_ms = Some(now_ms());
        self.runner.host.share_wrapper(&mut self.waiting);
        let (after, before): (Vec<_>, Vec<_>) =
            self.waiting.clone().into_iter().partition(|seen| seen.source == Source::Prompt);
        for seen in &before {
            self.add_to_history("developer", &seen.framed);
        }
        self.add_to_history("user", &text);
        for seen in &after {
            self.add_to_history("developer", &seen.framed);
        }
        self.observed.seen.append(&mut self.waiting);
        Ok(true)
    }

    /// Fires the event for a tool call. Returns whether the turn goes on.
    fn use_tool(&mut self, call: ToolUse) -> Played<bool> {
        self.turn.tool = Some(call.name.clone());
        self.turn.tool_call = json!({"name": call.name, "input": call.input, "id": TOOL_CALL_ID});
        self.turn.note(Happening::ToolCall, &json!(call.input).to_string(), Some(&call.name));
        let event_data =
            EventData::Tool { name: call.name.clone(), input: json!(call.input), id: TOOL_CALL_ID.to_owned() };
        let block = self.fire(&event_data, Source::Tool)?;
        self.observed.tool =
            Some(block.as_ref().map_or(Delivery::Delivered, |block| Delivery::Blocked(block.reason.clone())));
        if block.as_ref().is_some_and(|block| block.ends_turn) {
            return Ok(false);
        }
        self.turn.note(Happening::ToolResult, block.as_ref().map_or("", |denial| &denial.reason), Some(&call.name));
        if block.is_none() {
            self.after_tool(&call)?;
        }
        // The tool's result causes another request, which includes what hooks have printed since the first request.
        self.await_background()?;
        self.observed.seen.append(&mut self.waiting);
        if let Some(denial) = block {
            self.observed.seen.extend(denial.for_model);
        }
        Ok(true)
    }

    /// Fires Stop. `active` tells the hooks that a Stop hook has already continued this turn.
    pub(super) fn stop(&mut self, active: bool) -> Played<Option<Block>> {
        let mut block = self.after_reply(Source::Late)?.filter(|block| !block.ends_turn);
        if block.is_none() {
            block = self.fire(&EventData::Stop { active, reply: REPLY.to_owned() }, Source::Late)?;
        }
        if self.runner.script.is_some() {
            // The turn ends anyway.
            block.take_if(|block| block.ends_turn);
        }
        if let Some(Block { for_model, .. }) = &mut block {
            let framed: Vec<&str> = for_model.iter().map(|seen| seen.framed.as_str()).collect();
            if let Some(message) = self.runner.host.join_reminders(&framed) {
                for seen in for_model {
                    seen.framed.clone_from(&message);
                }
            }
        }
        Ok(block)
    }

    /// Gives the model the reminders with which Stop hooks have continued the turn.
    fn continue_turn(&mut self, block: Block) {
        self.observed.continuations += 1;
        self.turn.note(Happening::Reminder, &block.reason, Some(&block.event_name));
        for message in block.for_model.chunk_by(|a, b| a.framed == b.framed) {
            self.add_to_history("user", &message[0].framed);
        }
        // A blank reminder continues the turn, but tells the model nothing.
        self.observed.seen.extend(block.for_model.into_iter().filter(|seen| !seen.framed.trim().is_empty()));
    }

    /// Fires SessionStart, if it has not fired yet and this host fires it at one of `times`.
    fn fire_start_at(&mut self, times: &[StartTime]) -> Played<Option<Block>> {
        if times.contains(&self.runner.behaviour.start)
            && let Some(start) = self.start.take()
        {
            let life = self.runner.host.session_life();
            let source = if start == Start::Clear { life.source_after_clear.to_owned() } else { name_of(start) };
            return self.fire(&EventData::Start { source }, Source::Start);
        }
        Ok(None)
    }

    fn add_to_history(&mut self, role: &'static str, text: &str) {
        self.turn.messages.push(Message { role, turn_id: self.turn.id.clone(), text: text.to_owned() });
    }
}
