//! What WorkBuddy does outside the user's turns.

use serde_json::{Value, json};

use crate::host::{Occasion, SessionLife, StartAfterCompaction};
use crate::model::Event;

const SUBAGENT: &str = "agent-00000000-0000-4000-8000-000000000001";

pub(super) const LIFE: SessionLife = SessionLife {
    keys,
    start_after_compaction: StartAfterCompaction::Unheard,
    shows_compaction_output: true,
    reason_at_exit: "prompt_input_exit",
    ..SessionLife::PLAIN
};

fn keys(event: Event, Occasion { subject, input, transcript }: &Occasion) -> Option<Value> {
    Some(match event {
        Event::PreCompact => json!({"trigger": subject, "custom_instructions": null, "agent_type": "cli"}),
        Event::PostCompact => json!({"trigger": subject, "agent_type": "cli", "compact_summary": "A summary."}),
        Event::End => json!({"reason": subject}),
        Event::AfterTool => json!({
            "tool_name": subject, "tool_input": input, "tool_response": {"exitCode": 0, "signal": null},
            "call_id": "call_1", "tool_use_id": "call_1", "agent_type": "cli",
        }),
        Event::SubagentStart => json!({"agent_type": subject, "agent_id": SUBAGENT}),
        Event::SubagentStop => json!({
            "stop_hook_active": false, "agent_transcript_path": transcript, "agent_type": subject,
            "agent_id": SUBAGENT, "last_assistant_message": "Done.", "background_tasks": [], "session_crons": [],
        }),
        _ => return None,
    })
}
