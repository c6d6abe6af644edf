//! From a neutral event to a neutral reply.

use std::time::{Duration, Instant};

use super::{bad_config, recall, session, stop, store};
use crate::config::Config;
use crate::engine::Engine;
use crate::event::{Delivery, Event, Kind, Reply};
use crate::places::Places;
use crate::prompt::{Intent, is_skipped};
use crate::state::{self, Session};

const HEALTH_BUDGET: Duration = Duration::from_secs(3);

pub struct Setting<'a> {
    pub config: &'a Config,
    pub places: &'a Places,
    pub delivery: Delivery,
    /// Every budget counts from here.
    pub started: Instant,
}

pub struct Handled {
    pub reply: Reply,
    /// One word for the log.
    pub outcome: &'static str,
}

/// The outcome of a prompt for the log, and what the model is told of it.
pub(super) type Told = (&'static str, Option<String>);

impl Setting<'_> {
    pub(super) fn engine(&self) -> Option<Engine> {
        Engine::find(self.config, self.places, self.deadline(HEALTH_BUDGET))
    }

    pub(super) fn deadline(&self, budget: Duration) -> Instant {
        self.started + budget.min(Duration::from_millis(self.config.time_limit_ms))
    }

    pub(super) fn session<T>(&self, id: &str, change: impl FnOnce(&mut Session) -> T) -> T {
        state::update(self.places.state.as_deref(), id, change)
    }
}

impl Handled {
    pub(super) fn silently(outcome: &'static str) -> Self {
        Self { reply: Reply::Nothing, outcome }
    }
}

pub fn handle(setting: &Setting<'_>, event: &Event) -> Handled {
    if !setting.config.enabled {
        return Handled::silently("disabled");
    }
    if let Some(error) = setting.config.error() {
        return bad_config::answer(setting, event, &error);
    }
    match &event.kind {
        Kind::SessionStart => session::start(setting, &event.session),
        Kind::Prompt(text) => prompt(setting, &event.session, text),
        Kind::Stop { continued } => stop::check(setting, &event.session, *continued),
    }
}

fn prompt(setting: &Setting<'_>, id: &str, text: &str) -> Handled {
    if is_skipped(text, &setting.config.skip_prefixes) {
        return Handled::silently("skipped");
    }
    let mut paragraphs = setting.session(id, |session| {
        session.turn_ended = false;
        // A session that started with a bad config has not had the rules yet.
        let was_off = std::mem::take(&mut session.config_error_said);
        if setting.delivery.at_session_start && !was_off { Vec::new() } else { session::briefing(setting, session) }
    });
    let (outcome, text) = match Intent::of(text, setting.config.min_prompt_chars) {
        Intent::Recall(query) => recall::titles(setting, &query),
        Intent::Store(fact) => store::fact(setting, &fact),
        Intent::NoMemory => ("nomem", None),
        Intent::TooShort => ("too-short", None),
    };
    paragraphs.extend(text);
    Handled { reply: Reply::context(paragraphs), outcome }
}
