//! What Codex does outside the user's turns.

use serde_json::{Value, json};

use crate::host::{Objections, Occasion, SessionLife};
use crate::model::Event;

const SUBAGENT: &str = "01a2d58f-0000-7000-8000-000000000001";

pub(super) const LIFE: SessionLife = SessionLife {
    keys,
    lacks: |event| match event {
        Event::PreCompact | Event::PostCompact => &["permission_mode"],
        Event::End => &["turn_id", "model", "permission_mode"],
        _ => &[],
    },
    cancels_compaction: Objections::Halt,
    reason_at_clear: None,
    end_limit_ms: 3000,
    loses_tool_result: Objections::Any,
    subagent_events: &[Event::SubagentStart, Event::Prompt, Event::SubagentStop],
    subagent_keys: || json!({"agent_id": SUBAGENT, "agent_type": "default"}),
    ..SessionLife::PLAIN
};

fn keys(event: Event, Occasion { subject, input, transcript }: &Occasion) -> Option<Value> {
    Some(match event {
        Event::PreCompact | Event::PostCompact => json!({"trigger": subject}),
        Event::End => json!({"reason": subject}),
        Event::AfterTool => {
            json!({"tool_name": subject, "tool_input": input, "tool_response": "done\n", "tool_use_id": "call_1"})
        }
        Event::SubagentStart => json!({"agent_id": SUBAGENT, "agent_type": subject}),
        Event::SubagentStop => json!({
            "agent_transcript_path": transcript, "stop_hook_active": false, "agent_id": SUBAGENT,
            "agent_type": subject, "last_assistant_message": "Done.",
        }),
        _ => return None,
    })
}
