//! What Kimi Code does outside the user's turns.

use serde_json::{Value, json};

use crate::host::{Occasion, SessionLife, StartAfterCompaction};
use crate::model::Event;

pub(super) const LIFE: SessionLife = SessionLife {
    keys,
    lacks: |event| match event {
        Event::End | Event::SubagentStart | Event::SubagentStop => &["agent_id"],
        _ => &[],
    },
    start_after_compaction: StartAfterCompaction::NotFired,
    keeps_prompt_text: true,
    source_after_clear: "startup",
    reason_at_clear: Some("exit"),
    reason_at_exit: "exit",
    adds_to_tool_result: false,
    subagent_events: &[Event::SubagentStart, Event::Stop, Event::SubagentStop],
    subagent_keys: || json!({"agent_id": "agent-0"}),
    ..SessionLife::PLAIN
};

fn keys(event: Event, Occasion { subject, input, .. }: &Occasion) -> Option<Value> {
    Some(match event {
        Event::PreCompact => json!({"trigger": subject, "token_count": 20_000}),
        Event::PostCompact => json!({"trigger": subject, "estimated_token_count": 2000}),
        Event::End => json!({"reason": subject}),
        Event::AfterTool => {
            json!({"tool_name": subject, "tool_input": input, "tool_call_id": "call_1", "tool_output": "done\n"})
        }
        Event::SubagentStart => json!({"agent_name": subject, "prompt": input}),
        Event::SubagentStop => json!({"agent_name": subject, "response": "Done."}),
        _ => return None,
    })
}
