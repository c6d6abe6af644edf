//! One session of an emulated command-hook host: which events a turn fires, and what reaches the model.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use serde_json::json;

use super::player::{HookRunner, Ran};
use crate::host::{Effect, EventData, InstalledPlugin, Message, StartTime, Turn};
use crate::model::{Delivery, Event, Hook, Observed, Seen, Source};
use crate::os::now_ms;
use crate::play::limits::MAX_CONTINUATIONS;
use crate::play::{PlayError, Session};
use crate::scenario::{Action, Fire, Markers, Prompt, Start, ToolUse};
use crate::scenario::{ToolStep, TurnAction};
use crate::text::{clip, name_of};

pub(super) struct HookSession {
    runner: HookRunner,
    turn: Turn,
    /// Until SessionStart has fired.
    start: Option<Start>,
    /// Text that goes to the model with its next request.
    waiting: Vec<Seen>,
    background: Vec<JoinHandle<io::Result<Vec<Ran>>>>,
    end_signal: Option<PathBuf>,
    stdin: Option<String>,
    observed: Observed,
}

/// A hook's demand to block the prompt, deny the tool or continue the turn.
struct Objection {
    reason: String,
    ends_turn: bool,
    /// What the model gets of it, and of other hooks' demands.
    told: Vec<Seen>,
}

impl Session for HookSession {
    fn signal_turn_end(&mut self, file: PathBuf) {
        self.end_signal = Some(file);
    }

    fn act(&mut self, action: &Action) -> Result<Observed, PlayError> {
        self.observed = Observed { hooks: Some(Vec::new()), ..Observed::default() };
        match action {
            Action::Open => drop(self.start_if(&[StartTime::WhenOpened])?),
            Action::Turn(turn) => self.whole_turn(turn)?,
            Action::CallTools { .. } | Action::UseServer(_) => return Err(PlayError::Unplayable),
            Action::Lone { event, prompt, stdin } => self.lone_event(*event, prompt, stdin.clone())?,
        }
        self.end_signal.take().map_or(Ok(()), |file| std::fs::write(file, ""))?;
        self.await_background()?;
        self.runner.pasts().insert(self.turn.session_id.clone(), self.turn.clone());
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
        let turn = match runner.pasts().remove(&session_id).filter(|_| start == Start::Resume) {
            Some(past) => Turn { installed, ..past },
            None => Turn::new(installed, session_id, uuid.to_owned()),
        };
        Self {
            runner,
            turn,
            start: Some(start),
            waiting,
            background: Vec::new(),
            end_signal: None,
            stdin: None,
            observed: Observed::default(),
        }
    }

    fn whole_turn(&mut self, action: &TurnAction) -> io::Result<()> {
        if !self.submit(&action.prompt, None)? {
            return Ok(());
        }
        let call = action.tool.clone().map(|tool| match tool {
            ToolStep::Shell(command) => ToolUse {
                name: self.runner.host.shell_tool().to_owned(),
                input: [("command".to_owned(), command)].into(),
            },
            ToolStep::Named(call) => call,
        });
        if !call.map_or(Ok(true), |call| self.use_tool(call))? {
            return if self.runner.behaviour.stop_after_ended_turn { self.stop(false).map(drop) } else { Ok(()) };
        }
        let cap = self.runner.behaviour.continuations.unwrap_or(MAX_CONTINUATIONS);
        loop {
            let continuations = self.observed.continuations;
            self.remember("assistant", "Done.");
            if !action.no_rollout {
                self.runner.extend_rollout(&self.turn);
            }
            let last = continuations == cap;
            let objection =
                if last && !self.runner.behaviour.stop_after_last { None } else { self.stop(continuations > 0)? };
            if last && objection.is_some() && self.runner.behaviour.stop_after_failed_request {
                self.stop(true)?;
            }
            let Some(objection) = objection.filter(|_| !last) else { return Ok(()) };
            if let Some(text) = objection.told.first().and_then(|told| self.runner.host.refired_prompt(&told.framed)) {
                let event_data = EventData::Prompt { parts: vec![text], image: None, refired: true };
                if self.fire(&event_data, Source::Late)?.is_some() {
                    return Ok(());
                }
            }
            self.remind(objection);
        }
    }

    fn lone_event(&mut self, event: Fire, prompt: &Prompt, stdin: Option<String>) -> io::Result<()> {
        if event == Fire::Prompt {
            return self.submit(prompt, stdin).map(drop);
        }
        if event == Fire::Start {
            (self.start, self.stdin) = (self.start.or(Some(Start::Startup)), stdin);
            return self.start_if(&[self.runner.behaviour.start]).map(drop);
        }
        self.start_if(&[self.runner.behaviour.start])?;
        self.stdin = stdin;
        if let Some(objection) = self.stop(event == Fire::StopActive)? {
            self.remind(objection);
        }
        Ok(())
    }

    /// Returns whether the prompt reached the model.
    fn submit(&mut self, prompt: &Prompt, stdin: Option<String>) -> io::Result<bool> {
        self.turn.id = Markers::new(now_ms()).uuid(&self.turn.session_id, &self.turn.id);
        let mut objection = self.start_if(&[StartTime::WhenOpened, StartTime::BeforeFirstPrompt])?;
        let text = prompt.parts.join("\n");
        let title = || text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(200).collect();
        self.turn.session_title.get_or_insert_with(title);
        if objection.is_none() {
            self.stdin = stdin;
            objection = self.fire(
                &EventData::Prompt { parts: prompt.parts.clone(), image: prompt.image.clone(), refired: false },
                Source::Prompt,
            )?;
        }
        self.start_if(&[StartTime::AfterFirstPrompt])?;
        if let Some(objection) = objection {
            self.waiting.retain(|seen| seen.source != Source::Prompt);
            let told = objection.told.into_iter().filter(|_| self.runner.behaviour.tells_of_blocked_prompt);
            self.waiting.extend(told.map(|seen| Seen { source: Source::Late, ..seen }));
            self.observed.prompt = Some(Delivery::Blocked(objection.reason));
            return Ok(false);
        }
        self.observed.prompt = Some(Delivery::Delivered);
        self.observed.model_asked_ms = Some(now_ms());
        self.runner.host.share_wrapper(&mut self.waiting);
        let (after, before): (Vec<_>, Vec<_>) =
            self.waiting.clone().into_iter().partition(|seen| seen.source == Source::Prompt);
        before.iter().for_each(|seen| self.remember("developer", &seen.framed));
        self.remember("user", &text);
        after.iter().for_each(|seen| self.remember("developer", &seen.framed));
        self.observed.seen.append(&mut self.waiting);
        Ok(true)
    }

    /// Returns whether the turn goes on.
    fn use_tool(&mut self, call: ToolUse) -> io::Result<bool> {
        let event_data = EventData::Tool { name: call.name, input: json!(call.input), id: "call_1".to_owned() };
        let objection = self.fire(&event_data, Source::Tool)?;
        self.observed.tool = Some(
            objection.as_ref().map_or(Delivery::Delivered, |objection| Delivery::Blocked(objection.reason.clone())),
        );
        if objection.as_ref().is_some_and(|objection| objection.ends_turn) {
            return Ok(false);
        }
        // The tool's result makes a further request, which takes along what has been printed since the first.
        self.await_background()?;
        self.observed.seen.append(&mut self.waiting);
        self.observed.seen.extend(objection.into_iter().flat_map(|denial| denial.told));
        Ok(true)
    }

    fn await_background(&mut self) -> io::Result<()> {
        for thread in std::mem::take(&mut self.background) {
            let finished = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            self.record(finished, Source::Late);
        }
        Ok(())
    }

    fn stop(&mut self, active: bool) -> io::Result<Option<Objection>> {
        let mut objection = self.fire(&EventData::Stop { active, reply: "Done.".to_owned() }, Source::Late)?;
        if let Some(Objection { told, .. }) = &mut objection {
            let framed: Vec<&str> = told.iter().map(|seen| seen.framed.as_str()).collect();
            if let Some(message) = self.runner.host.join_reminders(&framed) {
                told.iter_mut().for_each(|seen| seen.framed.clone_from(&message));
            }
        }
        Ok(objection)
    }

    fn remind(&mut self, objection: Objection) {
        self.observed.continuations += 1;
        for message in objection.told.chunk_by(|a, b| a.framed == b.framed) {
            self.remember("user", &message[0].framed);
        }
        self.observed.seen.extend(objection.told);
    }

    fn start_if(&mut self, times: &[StartTime]) -> io::Result<Option<Objection>> {
        match self.start.take_if(|_| times.contains(&self.runner.behaviour.start)) {
            Some(start) => self.fire(&EventData::Start { source: name_of(start) }, Source::Start),
            None => Ok(None),
        }
    }

    /// Runs the event's hooks. Their context waits for the model's next request.
    fn fire(&mut self, event_data: &EventData, source: Source) -> io::Result<Option<Objection>> {
        let (host, behaviour) = (self.runner.host, self.runner.behaviour);
        let history = Arc::new(self.runner.write_history(event_data, &self.turn));
        let payload = self.stdin.take().unwrap_or_else(|| self.runner.payload(event_data, &self.turn));
        if let Some(why) = self.runner.distrust() {
            self.observed.distrust = Some(why);
            return Ok(None);
        }
        if payload.len() > behaviour.payload_limit || !host.fires(event_data, &self.turn) {
            return Ok(None);
        }
        let mut commands = HashSet::new();
        let selected =
            self.turn.installed.plugin.hooks_on(event_data.event()).filter(|hook| host.selects(hook, event_data));
        let selected = selected.filter(|hook| {
            commands.insert((&hook.command, &hook.args, &hook.condition)) || !behaviour.merges_equal_commands
        });
        let (background, awaited): (Vec<Hook>, Vec<Hook>) = selected.cloned().partition(|hook| hook.background);
        if !background.is_empty() {
            let (runner, payload, turn, history) =
                (self.runner.clone(), payload.clone(), self.turn.clone(), history.clone());
            self.background.push(std::thread::spawn(move || {
                let _history = history;
                runner.run_all(&background, &payload, &turn)
            }));
        }
        let finished = self.runner.run_all(&awaited, &payload, &self.turn)?;
        Ok(self.record(finished, source))
    }

    /// The first objection in declaration order decides.
    fn record(&mut self, finished: Vec<Ran>, source: Source) -> Option<Objection> {
        let (host, mut objection) = (self.runner.host, None::<Objection>);
        for Ran { hook, run, outcome } in finished {
            self.observed.hooks.get_or_insert_default().push(run);
            let seen = |source, text: &str, framed| Seen {
                source,
                text: text.to_owned(),
                framed: outcome.framed.unwrap_or(framed),
            };
            let frame = |source, text: &str| host.frame(source, text, &hook, &self.turn);
            self.waiting.extend(outcome.beside.map(|text| Seen { source, framed: frame(source, &text), text }));
            match outcome.effect {
                Effect::Nothing => {}
                Effect::Context(text) if text.trim().is_empty() => {}
                Effect::Context(text) => self.waiting.push(seen(source, &text, frame(source, &text))),
                Effect::Block(reason) => {
                    let told = match hook.event {
                        Event::Stop => seen(Source::Reminder, &reason, frame(Source::Reminder, &reason)),
                        Event::Tool => seen(source, &reason, host.frame_denial(&reason)),
                        Event::Start | Event::Prompt | Event::End => seen(source, &reason, frame(source, &reason)),
                    };
                    match &mut objection {
                        Some(first) => first.told.extend(self.runner.behaviour.gives_every_reason.then_some(told)),
                        None => objection = Some(Objection { reason, ends_turn: false, told: vec![told] }),
                    }
                }
                Effect::EndTurn => {
                    let reason = "the hook ended the turn".to_owned();
                    objection.get_or_insert(Objection { reason, ends_turn: true, told: Vec::new() });
                }
            }
        }
        objection
    }

    fn remember(&mut self, role: &'static str, text: &str) {
        self.turn.messages.push(Message { role, turn_id: self.turn.id.clone(), text: text.to_owned() });
    }
}
