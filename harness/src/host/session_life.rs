//! What a host does outside the user's turns: compaction, `/clear`, the end of a session, subagents and tasks.

use serde_json::Value;

use super::Outcome;
use super::common::reply::{Reply, first_non_blank};
use crate::model::{Ending, Event, Output};

/// The facts of one host.
pub struct SessionLife {
    /// Returns the event's own keys in the payload, or `None` if the host is not known to fire the event.
    pub keys: fn(Event, &Occasion) -> Option<Value>,
    /// The keys that the events of a turn have in their payload, and the given event lacks.
    pub lacks: fn(Event) -> &'static [&'static str],
    /// The replies with which a PreCompact hook cancels the compaction.
    pub cancels_compaction: Objections,
    pub start_after_compaction: StartAfterCompaction,
    /// Whether all that a PreCompact hook prints goes to the model with the next prompt.
    pub shows_compaction_output: bool,
    /// Whether the text of prompt hooks is still there after a compaction.
    pub keeps_prompt_text: bool,
    /// The `source` of SessionStart after `/clear`.
    pub source_after_clear: &'static str,
    /// The `reason` of SessionEnd at `/clear`, if the host fires it then.
    pub reason_at_clear: Option<&'static str>,
    /// The `reason` of SessionEnd when the user leaves.
    pub reason_at_exit: &'static str,
    /// The most time that a SessionEnd hook gets, whatever its timeout is.
    pub end_limit_ms: u64,
    /// Whether a PostToolUse hook's `additionalContext` reaches the model.
    pub adds_to_tool_result: bool,
    /// The replies with which a PostToolUse hook takes the tool's result away from the model.
    pub loses_tool_result: Objections,
    /// The events that fire for a subagent without tools, in order.
    pub subagent_events: &'static [Event],
    /// The keys that mark a prompt or a Stop as a subagent's.
    pub subagent_keys: fn() -> Value,
    /// The tag around a background task's result, which the host sends as a prompt.
    pub task_tag: &'static str,
}

/// What an event outside a turn is about.
#[derive(Default)]
pub struct Occasion {
    /// The text that a matcher is tested against: the trigger, the reason, or the name of a tool or of an agent.
    pub subject: String,
    /// A tool's input, or a subagent's prompt.
    pub input: Value,
    pub transcript: String,
}

/// The kinds of reply that a host obeys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Objections {
    None,
    /// Only `"continue": false`.
    Halt,
    /// That, `"decision": "block"` and exit code 2.
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StartAfterCompaction {
    NotFired,
    Heard,
    /// The hooks run, and their text never reaches the model.
    Unheard,
}

impl SessionLife {
    /// The facts of a host that fires SessionStart again, and is not known to fire anything else.
    pub const PLAIN: Self = Self {
        keys: |_, _| None,
        lacks: |_| &[],
        cancels_compaction: Objections::None,
        start_after_compaction: StartAfterCompaction::Heard,
        shows_compaction_output: false,
        keeps_prompt_text: false,
        source_after_clear: "clear",
        reason_at_clear: Some("clear"),
        reason_at_exit: "other",
        end_limit_ms: u64::MAX,
        adds_to_tool_result: true,
        loses_tool_result: Objections::None,
        subagent_events: &[Event::SubagentStart, Event::SubagentStop],
        subagent_keys: || Value::Null,
        task_tag: "task-notification",
    };

    /// Returns what the host does with the output of a hook on an event outside a turn.
    pub fn read(&self, event: Event, output: &Output) -> Outcome {
        let printed = if output.ending == Ending::Exit(0) { output.stdout.trim() } else { "" };
        match event {
            Event::PreCompact => match self.cancels_compaction.reason_in(output) {
                Some(reason) => Outcome::block(reason),
                None if self.shows_compaction_output && Objections::Any.reason_in(output).is_none() => {
                    Outcome::context(printed)
                }
                None => Outcome::NOTHING,
            },
            Event::AfterTool if self.loses_tool_result.reason_in(output).is_some() => {
                Outcome { misread: Some("the model never gets the tool's result".to_owned()), ..Outcome::NOTHING }
            }
            Event::AfterTool if self.adds_to_tool_result => {
                Outcome::context(Reply::parse(printed).as_ref().and_then(Reply::context).unwrap_or_default())
            }
            _ => Outcome::NOTHING,
        }
    }
}

impl Objections {
    /// Returns the hook's reason, if its output is one of these objections.
    fn reason_in(self, output: &Output) -> Option<String> {
        if self == Self::Any && output.ending == Ending::Exit(2) {
            return Some(output.stderr.trim().to_owned());
        }
        let reply = Reply::parse(&output.stdout).filter(|_| output.ending == Ending::Exit(0))?;
        let objects = (self != Self::None && reply.halts()) || (self == Self::Any && reply.blocks());
        let reasons = ["reason", "stopReason"].map(|key| reply.text(key).unwrap_or_default());
        objects.then(|| first_non_blank(&reasons).to_owned())
    }
}
