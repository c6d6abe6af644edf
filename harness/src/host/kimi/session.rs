//! What Kimi Code keeps about a session and shows to hooks: its title, the number of a turn, and the transcript.

use std::path::PathBuf;

use serde_json::json;

use crate::host::Turn;
use crate::host::common::payload;

const MAX_TITLE_CHARACTERS: usize = 200;

/// Returns the session's title, which is the first prompt that reached the model.
pub(super) fn title(turn: &Turn) -> Option<String> {
    let first = turn.messages.iter().find(|message| message.role == "user" && !message.text.trim().is_empty())?;
    let words: Vec<_> =
        first.text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    Some(words.join(" ").chars().take(MAX_TITLE_CHARACTERS).collect())
}

/// Returns the number of the current turn, from 0. A blocked prompt and a reminder each count as a turn.
pub(super) fn turn_number(turn: &Turn) -> usize {
    let delivered = turn.messages.iter().filter(|message| message.role == "user").count();
    (delivered + turn.blocked_prompts).saturating_sub(1)
}

/// Returns the path of the transcript. In the real host, the hexadecimal digits are a digest of the project's path.
pub(super) fn transcript_path(turn: &Turn) -> PathBuf {
    let sessions = turn.installed.home.join(".kimi-code/sessions/wd_project_5e5e5e5e5e5e");
    sessions.join(&turn.session_id).join("agents/main/wire.jsonl")
}

/// Returns the transcript's records of prompts, hook texts and replies. The real file has more kinds of record.
pub(super) fn transcript(turn: &Turn) -> String {
    let time = turn.session_began.as_millisecond();
    let metadata = json!({"type": "metadata", "protocol_version": "1.5", "created_at": time});
    let records = payload::history_lines(turn, |_, role, text| {
        let part = json!({"type": "text", "text": text});
        if role == "assistant" {
            let event = json!({"type": "content.part", "part": part});
            return Some(json!({"type": "context.append_loop_event", "agentId": "main", "event": event, "time": time}));
        }
        let origin = json!({"kind": if role == "user" { "user" } else { "injection" }});
        let message = json!({"role": "user", "content": [part], "toolCalls": [], "origin": origin});
        Some(json!({"type": "context.append_message", "agentId": "main", "message": message, "time": time}))
    });
    format!("{metadata}\n{records}")
}
