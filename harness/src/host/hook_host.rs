//! The interface of a host that runs hooks as commands.

use std::path::PathBuf;

use serde_json::Value;

use super::{Behaviour, EventData, Launch, OnWindows, Outcome, SessionLife, Turn, Unknowns};
use crate::model::{Event, Hook, Output, Seen, Source};

/// The answers that the emulation needs from a host that runs hooks as commands.
pub trait HookHost: Sync {
    fn behaviour(&self, unknowns: &Unknowns) -> Behaviour;

    /// Whether the worst case of this unknown only takes things away from a hook. A plugin that passes in that case
    /// passes in the best case too, so the best case need not be played.
    fn is_only_harder(&self, _question: &str) -> bool {
        false
    }

    /// Returns what the host does outside the user's turns.
    fn session_life(&self) -> &'static SessionLife {
        &SessionLife::PLAIN
    }

    /// Returns the host's own name for `event`.
    fn event_name(&self, event: Event) -> &'static str {
        event.name()
    }

    /// Formats a UUID as a session id of this host.
    fn session_id(&self, uuid: &str) -> String {
        uuid.to_owned()
    }

    /// Whether the host runs any hooks for this event.
    fn fires(&self, _event_data: &EventData, _turn: &Turn) -> bool {
        true
    }

    /// Whether the hook's matcher and `if` let it run.
    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool;

    /// The name of the model's shell tool.
    fn shell_tool(&self) -> &'static str {
        "Bash"
    }

    /// Returns the process that the host starts for `hook`.
    fn launch(&self, hook: &Hook, turn: &Turn, unknowns: &Unknowns) -> Launch;

    /// Returns how the host starts `hook` on Windows, if that is known.
    fn on_windows(&self, _hook: &Hook) -> Option<OnWindows> {
        None
    }

    /// Returns the JSON that the host writes to a hook's standard input.
    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value;

    /// Returns the path and content of each history file that the host has written before this event.
    fn history(&self, _event_data: &EventData, _turn: &Turn) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    /// Returns the host's log of model requests (the rollout file), and the line that is added after a reply.
    fn rollout(&self, _turn: &Turn) -> Option<(PathBuf, String)> {
        None
    }

    /// Returns the hook's total time limit if `stdout` asks the host to stop waiting for the hook.
    fn detached_limit_ms(&self, _hook: &Hook, _stdout: &str) -> Option<u64> {
        None
    }

    /// Returns what the host does with a hook's output and exit status: add context, block, end the turn or nothing.
    fn read(&self, hook: &Hook, output: &Output, turn: &Turn, unknowns: &Unknowns) -> Outcome;

    /// Adjusts the outcomes when several hooks ran for one event. For example, one context may replace another.
    /// `runs` is in the order of `hooks`.
    fn combine(&self, _hooks: &[Hook], _runs: &mut [(&Output, Outcome)], _turn: &Turn) {}

    /// Returns context or a reminder as the model receives it, inside the host's wrapper text.
    fn frame(&self, source: Source, text: &str, hook: &Hook, turn: &Turn) -> String;

    /// Puts all texts for one prompt into one wrapper, if the host does that.
    fn share_wrapper(&self, _texts: &mut [Seen]) {}

    /// Returns the tool result that the model gets when a hook denies the call.
    fn frame_denial(&self, reason: &str) -> String {
        reason.to_owned()
    }

    /// Returns one message with the reminders of all Stop hooks, if the host joins them.
    fn join_reminders(&self, _framed: &[&str]) -> Option<String> {
        None
    }

    /// Returns the prompt that the host makes from a reminder, if it runs the prompt hooks on reminders.
    fn refired_prompt(&self, _message: &str) -> Option<String> {
        None
    }

    /// Explains what a hook must print so that the host acts on it. Reports show this as the "likely cause".
    fn advice(&self, event: Event) -> &'static str;
}
