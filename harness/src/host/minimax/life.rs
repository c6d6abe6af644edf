//! What MiniMax Code does outside the user's turns.

use serde_json::{Value, json};

use crate::host::{Objections, Occasion, SessionLife};
use crate::model::Event;

const SUBAGENT: &str = "mvs_00000000000000000000000000000001";

pub(super) const LIFE: SessionLife = SessionLife {
    keys,
    lacks: |event| match event {
        Event::PreCompact | Event::PostCompact => &["permission_mode"],
        Event::End => &["turn_id", "model", "permission_mode"],
        _ => &[],
    },
    cancels_compaction: Objections::Any,
    reason_at_exit: "logout",
    end_limit_ms: 3000,
    loses_tool_result: Objections::Halt,
    task_tag: "background-task-finished",
    ..SessionLife::PLAIN
};

fn keys(event: Event, Occasion { subject, input, transcript }: &Occasion) -> Option<Value> {
    Some(match event {
        Event::PreCompact | Event::PostCompact => json!({"trigger": subject}),
        Event::End => json!({"reason": subject}),
        Event::AfterTool => json!({
            "tool_name": subject, "tool_input": input, "tool_use_id": "call_1",
            "tool_response": {"content": [{"type": "text", "text": "done\n"}], "details": {}},
        }),
        // A subagent is a session of its own.
        Event::SubagentStart => json!({"agent_id": SUBAGENT, "agent_type": subject, "session_id": SUBAGENT}),
        Event::SubagentStop => json!({
            "stop_hook_active": false, "agent_id": SUBAGENT, "agent_type": subject, "session_id": SUBAGENT,
            "agent_transcript_path": transcript, "last_assistant_message": "Done.",
        }),
        _ => return None,
    })
}
