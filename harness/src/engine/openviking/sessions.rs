//! The session routes. Every message is stored, even a duplicate, and a commit turns messages into memories.

use serde_json::{Value, json};

use super::Response;
use super::reply::{Answer, required};
use super::user_data::{File, RequestContext, Session};
use crate::model::Captured;

const MAX_BATCH: usize = 100;
const EXTRACTED_CHARACTERS: usize = 300;

fn message(sent: &Value) -> Result<Captured, Response> {
    let role = required(sent, "role")?.to_owned();
    let of_part = |part: &Value| part["text"].as_str().map_or_else(|| part.to_string(), str::to_owned);
    let parts = sent["parts"].as_array().map(|parts| parts.iter().map(of_part).collect::<Vec<_>>().join("\n"));
    let text = parts.or(sent["content"].as_str().map(str::to_owned));
    let neither = || Response::invalid("content", "value_error", "Either 'content' or 'parts' must be provided");
    Ok(Captured { role, text: text.ok_or_else(neither)? })
}

impl Session {
    fn pending(&self) -> &[Captured] {
        &self.messages[self.archived..]
    }

    fn counts(&self, id: &str) -> Value {
        let tokens: usize = self.pending().iter().map(|message| message.text.len().div_ceil(4)).sum();
        json!({"session_id": id, "message_count": self.pending().len(), "pending_tokens": tokens})
    }
}

impl RequestContext<'_> {
    pub fn add_message(&mut self, id: &str) -> Answer {
        Ok(Response::padded(self.store(id, vec![message(self.body)?])))
    }

    pub fn add_batch(&mut self, id: &str) -> Answer {
        let missing = || Response::invalid("messages", "missing", "Field required");
        let sent = self.body["messages"].as_array().ok_or_else(missing)?;
        if sent.len() > MAX_BATCH {
            return Err(Response::invalid("messages", "too_long", "List should have at most 100 items"));
        }
        let mut result = self.store(id, sent.iter().map(message).collect::<Result<_, _>>()?);
        result["added"] = sent.len().into();
        Ok(Response::padded(result))
    }

    fn store(&mut self, id: &str, messages: Vec<Captured>) -> Value {
        let session = self.data.sessions.entry(id.to_owned()).or_default();
        session.messages.extend(messages.iter().cloned());
        self.call.messages = messages;
        session.counts(id)
    }

    /// Archives the pending messages. Each user message becomes a memory at once, where the real server would ask a
    /// model.
    pub fn commit(&mut self, id: &str) -> Answer {
        let uri = self.uri(&format!("sessions/{id}"));
        let session = self.data.sessions.get_mut(id).ok_or_else(|| Response::not_found("Session", id))?;
        let kept = self.body["keep_recent_count"].as_u64().unwrap_or(0) as usize;
        let to_archive = session.pending()[..session.pending().len().saturating_sub(kept)].to_vec();
        if to_archive.is_empty() {
            return Ok(Response::ok(json!({
                "session_id": id, "status": "skipped", "task_id": null, "archive_uri": null, "archived": false,
                "reason": "no_messages", "trace_id": "",
            })));
        }
        session.archived += to_archive.len();
        session.commits += 1;
        let archive = format!("{uri}/history/archive_{:03}", session.commits);
        for message in to_archive.iter().filter(|message| message.role == "user") {
            let path = format!("memories/events/event-{}.md", self.data.files.len());
            self.data.files.insert(path, File::written(message.text.chars().take(EXTRACTED_CHARACTERS).collect()));
        }
        self.call.messages = to_archive;
        Ok(Response::ok(json!({
            "session_id": id, "status": "accepted", "task_id": format!("task-{}", self.call.at_ms),
            "archive_uri": archive, "archived": true, "trace_id": "",
        })))
    }

    pub fn create_session(&mut self) -> Answer {
        let id = self.body["session_id"].as_str().map_or(format!("s{}", self.data.sessions.len()), str::to_owned);
        if self.data.sessions.contains_key(&id) {
            return Err(Response::exists("Session", &id));
        }
        self.data.sessions.insert(id.clone(), Session::default());
        Ok(Response::padded(json!({"session_id": id, "uri": self.uri(&format!("sessions/{id}"))})))
    }

    fn session(&mut self, id: &str) -> Result<&Session, Response> {
        if self.body["auto_create"] == "true" {
            self.data.sessions.entry(id.to_owned()).or_default();
        }
        self.data.sessions.get(id).ok_or_else(|| Response::bare_not_found(&format!("Session {id} not found")))
    }

    pub fn describe_session(&mut self, id: &str) -> Answer {
        let session = self.session(id)?;
        let mut result = session.counts(id);
        result["total_message_count"] = session.messages.len().into();
        result["commit_count"] = session.commits.into();
        result["uri"] = self.uri(&format!("sessions/{id}")).into();
        Ok(Response::padded(result))
    }

    pub fn session_context(&mut self, id: &str) -> Answer {
        let session = self.session(id)?;
        let as_json =
            |Captured { role, text }: &Captured| json!({"role": role, "parts": [{"type": "text", "text": text}]});
        Ok(Response::padded(json!({
            "latest_archive_overview": "", "pre_archive_abstracts": [],
            "messages": session.pending().iter().map(as_json).collect::<Value>(),
            "estimatedTokens": session.counts(id)["pending_tokens"], "stats": {},
        })))
    }
}
