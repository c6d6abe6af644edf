//! A client of the Agent Client Protocol (ACP), which several hosts offer to editors.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::wire::REPLY;
use super::{HostConnection, HostProcess};
use crate::host::Launch;
use crate::play::PlayError;
use crate::scenario::Prompt;

/// A host that is driven over ACP.
pub struct Acp {
    connection: HostConnection,
    cwd: PathBuf,
    session: String,
    allowed_command: Option<&'static str>,
    has_replied: bool,
}

impl Acp {
    pub fn start(launch: &Launch) -> Result<Self, PlayError> {
        let mut connection = HostConnection::start(launch)?;
        connection.require("initialize", json!({"protocolVersion": 1, "clientCapabilities": {}}))?;
        Ok(Self {
            connection,
            cwd: launch.cwd.clone(),
            session: String::new(),
            allowed_command: None,
            has_replied: false,
        })
    }

    /// Lets the host run exactly this shell command.
    pub fn allowing(self, command: &'static str) -> Self {
        Self { allowed_command: Some(command), ..self }
    }

    /// Whether the model has replied in the latest turn. It has not if a hook blocked the prompt.
    pub fn has_replied(&self) -> bool {
        self.has_replied
    }

    /// Sets the session's mode, such as `default`.
    pub fn set_mode(&mut self, mode: &str) -> Result<(), PlayError> {
        self.connection.require("session/set_mode", json!({"sessionId": self.session, "modeId": mode})).map(drop)
    }

    /// Waits until `look` finds something, and answers the host's requests meanwhile.
    pub fn wait_for<T>(&mut self, look: impl FnMut() -> Option<T>) -> Result<T, PlayError> {
        self.connection.wait_for(look)
    }
}

impl HostProcess for Acp {
    fn open(&mut self, resume: Option<&str>) -> Result<String, PlayError> {
        if !self.session.is_empty() {
            // An open session costs the host much memory. A host that cannot close one refuses, which does no harm.
            let _ = self.connection.call("session/close", json!({"sessionId": self.session}), |_| None)?;
        }
        let mut params = json!({"cwd": self.cwd, "mcpServers": []});
        self.session = match resume {
            Some(id) => {
                params["sessionId"] = id.into();
                self.connection.require("session/load", params)?;
                id.to_owned()
            }
            None => {
                self.connection.require("session/new", params)?["sessionId"].as_str().unwrap_or_default().to_owned()
            }
        };
        Ok(self.session.clone())
    }

    fn turn(&mut self, prompt: &Prompt) -> Result<Option<String>, PlayError> {
        let texts = prompt.parts.iter().map(|text| json!({"type": "text", "text": text}));
        let image = prompt.image.as_ref().and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
        let image = image.map(|(kind, data)| json!({"type": "image", "mimeType": kind, "data": data}));
        let params = json!({"sessionId": self.session, "prompt": texts.chain(image).collect::<Value>()});
        self.has_replied = false;
        let answer = self.connection.call("session/prompt", params, |message| {
            self.has_replied |= is_reply(message);
            answer_permission_request(message, self.allowed_command)
        })?;
        Ok(answer.err())
    }
}

/// Whether `message` shows the mock model's reply to the user.
fn is_reply(message: &Value) -> bool {
    let update = &message["params"]["update"];
    update["sessionUpdate"] == "agent_message_chunk" && update["content"]["text"] == REPLY
}

/// Returns the answer if `message` asks for permission to run a command. Only `allowed_command` is allowed.
fn answer_permission_request(message: &Value, allowed_command: Option<&str>) -> Option<Value> {
    if message["method"] != "session/request_permission" {
        return None;
    }
    let asked = &message["params"]["toolCall"]["rawInput"]["command"];
    let kind = if allowed_command.is_some_and(|command| asked == command) { "allow_once" } else { "reject_once" };
    let options = message["params"]["options"].as_array()?;
    Some(match options.iter().find(|option| option["kind"] == kind) {
        Some(option) => json!({"outcome": {"outcome": "selected", "optionId": option["optionId"]}}),
        None => json!({"outcome": {"outcome": "cancelled"}}),
    })
}
