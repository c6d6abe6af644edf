//! The choice of a handler for each event.

use std::time::{Duration, Instant};

use super::{bad_config, call, guard, recall, session, stop, store};
use crate::config::Config;
use crate::engine::{Engine, Unreachable};
use crate::event::{Delivery, Event, Kind, Reply};
use crate::places::Places;
use crate::prompt::{Intent, is_skipped};
use crate::state::{self, Session};

const HEALTH_BUDGET: Duration = Duration::from_secs(3);
const SAVE_CHECK_BUDGET: Duration = Duration::from_secs(2);

/// Everything that a handler needs to know besides the event.
pub struct Context<'a> {
    pub config: &'a Config,
    pub places: &'a Places,
    pub delivery: Delivery,
    /// The time at which the hook started. Every time budget counts from here.
    pub started: Instant,
}

/// The result of handling an event.
pub struct Handled {
    pub reply: Reply,
    /// One word for the log.
    pub outcome: &'static str,
}

/// The result of handling a prompt: the outcome for the log, and the text for the model.
pub(super) type PromptResult = (&'static str, Option<String>);

impl Context<'_> {
    pub(super) fn engine(&self) -> Result<Engine, Unreachable> {
        Engine::find(self.config, self.places, self.deadline(HEALTH_BUDGET))
    }

    /// Returns whether the engine says, within a short time, that it will not save anything.
    pub(super) fn refuses_saves(&self, engine: &Engine) -> bool {
        engine.health(self.deadline(SAVE_CHECK_BUDGET)).refuses_saves()
    }

    pub(super) fn deadline(&self, budget: Duration) -> Instant {
        self.started + budget.min(Duration::from_millis(self.config.time_limit_ms))
    }

    /// Changes the saved state of the session `id`.
    pub(super) fn session<T>(&self, id: &str, change: impl FnOnce(&mut Session) -> T) -> T {
        state::update(self.places.state.as_deref(), id, change)
    }
}

impl Handled {
    pub(super) fn silently(outcome: &'static str) -> Self {
        Self { reply: Reply::Nothing, outcome }
    }
}

/// Returns the plugin's reply to an event.
pub fn handle(context: &Context<'_>, event: &Event) -> Handled {
    if !context.config.enabled {
        return Handled::silently("disabled");
    }
    if let Some(error) = context.config.error() {
        return bad_config::answer(context, event, &error);
    }
    match &event.kind {
        Kind::SessionStart { is_heard } => session::start(context, &event.session, *is_heard),
        Kind::Command(command) => guard::check(context, command),
        Kind::Prompt(text) => prompt(context, &event.session, text),
        Kind::Call(call) => call::answer(context, call),
        Kind::Stop { continued } => stop::check(context, &event.session, *continued),
    }
}

/// Handles a prompt. The rules and notices come first, if the session has not had them yet.
fn prompt(context: &Context<'_>, id: &str, text: &str) -> Handled {
    // Some hosts send the result of a background task as a prompt.
    let is_task =
        ["<task-notification>", "<background-task-finished>"].iter().any(|tag| text.trim_start().starts_with(tag));
    if is_task || is_skipped(text, &context.config.skip_prefixes) {
        return Handled::silently("skipped");
    }
    let mut paragraphs = context.session(id, |session| {
        session.turn_ended = false;
        // A session that started with a bad config has not had the rules yet.
        let was_off = std::mem::take(&mut session.config_error_said);
        let is_owed = std::mem::take(&mut session.start_was_unheard) || was_off || !context.delivery.at_session_start;
        if is_owed { session::briefing(context, session) } else { Vec::new() }
    });
    let (outcome, text) = match Intent::of(text, context.config.min_prompt_chars) {
        Intent::Recall(query) => recall::titles(context, &query),
        Intent::Store(fact) => store::fact(context, &fact),
        Intent::NoMemory => ("nomem", None),
        Intent::TooShort => ("too-short", None),
    };
    if let Some(text) = text {
        paragraphs.push(text);
    }
    Handled { reply: Reply::context(paragraphs), outcome }
}
