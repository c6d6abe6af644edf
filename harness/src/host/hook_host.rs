//! What a host that runs command hooks tells the emulation.

use std::path::PathBuf;

use serde_json::Value;

use super::{Behaviour, EventData, Launch, Outcome, Turn, Unknowns};
use crate::model::{Event, Hook, Output, Seen, Source};

pub trait HookHost: Sync {
    fn behaviour(&self, unknowns: &Unknowns) -> Behaviour;

    /// Dresses a UUID as this host's session id.
    fn session_id(&self, uuid: &str) -> String {
        uuid.to_owned()
    }

    /// Whether the host tells hooks of this at all.
    fn fires(&self, _firing: &EventData, _turn: &Turn) -> bool {
        true
    }

    /// Whether the hook's matcher and `if` let it run.
    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool;

    /// The name of the model's shell tool.
    fn shell_tool(&self) -> &'static str {
        "Bash"
    }

    fn launch(&self, hook: &Hook, turn: &Turn, unknowns: &Unknowns) -> Launch;

    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value;

    /// The history files that the host has written by the time of this firing, with their content.
    fn history(&self, _firing: &EventData, _turn: &Turn) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    /// The rollout file, and the line that it gets when the model has answered.
    fn rollout(&self, _turn: &Turn) -> Option<(PathBuf, String)> {
        None
    }

    /// Set when `stdout` asks the host not to wait any longer: the time that the hook then has in all.
    fn detached_limit_ms(&self, _hook: &Hook, _stdout: &str) -> Option<u64> {
        None
    }

    /// The interpretation table.
    fn read(&self, hook: &Hook, output: &Output, turn: &Turn, unknowns: &Unknowns) -> Outcome;

    /// Settles the outcomes of several hooks of one event against each other.
    fn combine(&self, _runs: &mut [(&Output, Outcome)]) {}

    /// Context or a reminder as the model receives it.
    fn frame(&self, source: Source, text: &str, hook: &Hook, turn: &Turn) -> String;

    /// Reframes the texts that go with one prompt, if the host puts them into one wrapper.
    fn share_wrapper(&self, _texts: &mut [Seen]) {}

    /// The result of a tool call that a hook denied.
    fn frame_denial(&self, reason: &str) -> String {
        reason.to_owned()
    }

    /// The one message that holds the reminders of all Stop hooks, if the host makes one.
    fn join_reminders(&self, _framed: &[&str]) -> Option<String> {
        None
    }

    /// The prompt that the host fires for a reminder's message, if it does.
    fn refired_prompt(&self, _message: &str) -> Option<String> {
        None
    }

    /// What a hook must print for the host to act on it, for the "likely cause" of a failure.
    fn advice(&self, event: Event) -> &'static str;
}
