//! What Qoder does outside the user's turns.

use serde_json::{Value, json};

use crate::host::{Objections, Occasion, SessionLife};
use crate::model::Event;

pub(super) const LIFE: SessionLife = SessionLife { keys, cancels_compaction: Objections::Any, ..SessionLife::PLAIN };

fn keys(event: Event, Occasion { subject, input, .. }: &Occasion) -> Option<Value> {
    Some(match event {
        Event::PreCompact => json!({"trigger": subject, "custom_instructions": ""}),
        Event::PostCompact => json!({"trigger": subject, "compact_summary": "A summary."}),
        Event::End => json!({"reason": subject}),
        Event::AfterTool => {
            json!({"tool_use_id": "call_1", "tool_name": subject, "tool_input": input, "tool_response": "done\n"})
        }
        _ => return None,
    })
}
