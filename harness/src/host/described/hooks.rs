//! The hooks of a described host, as far as its `host.toml` settles them. The script does the rest.

use serde_json::{Value, json};

use super::description::Moment;
use super::host::DescribedHost;
use super::step::step;
use crate::host::{
    Assume, Behaviour, EventData, HookHost, Host, Launch, OnWindows, Outcome, SessionLife, Turn, Unknowns,
};
use crate::model::{Event, Hook, Output, Source};

/// Every event outside a turn is offered to the script, which can leave it out.
const SESSION_LIFE: SessionLife = SessionLife {
    keys: |_, _| Some(Value::Null),
    subagent_events: &[Event::SubagentStart, Event::Prompt, Event::Stop, Event::SubagentStop],
    subagent_keys: || json!({"subagent": true}),
    ..SessionLife::PLAIN
};

impl DescribedHost {
    /// Returns the question that stands for all facts which `[commands]` leaves out, if there are any.
    fn how_hooks_run(&self) -> Option<String> {
        let keys = self.facts().commands.unknown_keys();
        let name = self.info().name;
        (!keys.is_empty()).then(|| format!("how {name} runs, awaits and ends a hook (`{}`)", keys.join("`, `")))
    }

    fn assumption(&self, unknowns: &Unknowns) -> Assume {
        let is_worst = self.how_hooks_run().is_some_and(|question| unknowns.assumes_worst(&question));
        if is_worst { Assume::Worst } else { Assume::Best }
    }

    /// Returns the question whether the model keeps a text whose script does not know that.
    pub(super) fn how_long_text_lasts(&self) -> String {
        format!("whether {} keeps this text for later prompts", self.info().name)
    }

    pub(super) fn moment_of(&self, hook: &Hook) -> Option<Moment> {
        self.description().moment_of(hook.event_name())
    }
}

impl HookHost for DescribedHost {
    fn behaviour(&self, unknowns: &Unknowns) -> Behaviour {
        self.facts().commands.behaviour(self.assumption(unknowns))
    }

    fn is_only_harder(&self, question: &str) -> bool {
        self.how_hooks_run().is_some_and(|own| own == question) || question == self.how_long_text_lasts()
    }

    fn session_life(&self) -> &'static SessionLife {
        &SESSION_LIFE
    }

    fn event_name(&self, event: Event) -> &'static str {
        let own = self.description().events().filter(|(_, moment)| moment.event() == event);
        let usual = own.min_by_key(|(_, moment)| matches!(moment, Moment::Request | Moment::Reply));
        usual.map_or(event.name(), |(name, _)| name)
    }

    /// Only the moment counts here. What a matcher means is up to the script.
    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool {
        let moment = self.moment_of(hook);
        match event_data {
            EventData::Other { event: Event::Prompt, .. } => moment == Some(Moment::Request),
            EventData::Other { event: Event::Stop, .. } => moment == Some(Moment::Reply),
            _ => moment != Some(Moment::Reply),
        }
    }

    fn shell_tool(&self) -> &'static str {
        self.facts().commands.shell_tool.as_deref().unwrap_or("Bash")
    }

    fn launch(&self, hook: &Hook, turn: &Turn, unknowns: &Unknowns) -> Launch {
        self.facts().commands.launch(hook, turn, self.assumption(unknowns))
    }

    fn on_windows(&self, hook: &Hook) -> Option<OnWindows> {
        Some(OnWindows {
            reads_windows_command: hook.windows_command.is_some(),
            ..OnWindows::in_shell(self.facts().commands.windows_shell?, hook)
        })
    }

    /// Returns the step in the harness's own words. The script turns it into the host's payload.
    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value {
        step(event_data, turn)
    }

    /// No output has a meaning here, because only the script can read one.
    fn read(&self, _: &Hook, _: &Output, _: &Turn, _: &Unknowns) -> Outcome {
        Outcome::NOTHING
    }

    fn frame(&self, _: Source, text: &str, _: &Hook, _: &Turn) -> String {
        text.to_owned()
    }

    fn advice(&self, event: Event) -> &'static str {
        let moment = self.description().moment_of(self.event_name(event));
        let own = moment.and_then(|moment| self.facts().commands.advice.get(&moment));
        own.map_or("Print what this host reads on this event", |advice| advice.trim_end_matches('.'))
    }
}
