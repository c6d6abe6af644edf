//! A client of the Agent Client Protocol, which several hosts offer to editors.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{HostConnection, HostProcess};
use crate::host::Launch;
use crate::play::PlayError;
use crate::scenario::Prompt;

pub struct Acp {
    connection: HostConnection,
    cwd: PathBuf,
    session: String,
    allowed: Option<&'static str>,
}

impl Acp {
    pub fn start(launch: &Launch) -> Result<Self, PlayError> {
        let mut connection = HostConnection::start(launch)?;
        connection.require("initialize", json!({"protocolVersion": 1, "clientCapabilities": {}}))?;
        Ok(Self { connection, cwd: launch.cwd.clone(), session: String::new(), allowed: None })
    }

    /// Lets the host run exactly this shell command.
    pub fn allowing(self, command: &'static str) -> Self {
        Self { allowed: Some(command), ..self }
    }
}

impl HostProcess for Acp {
    fn open(&mut self, resume: Option<&str>) -> Result<String, PlayError> {
        let mut params = json!({"cwd": self.cwd, "mcpServers": []});
        self.session = match resume {
            Some(id) => {
                params["sessionId"] = id.into();
                self.connection.require("session/load", params).map(|_| id.to_owned())?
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
        Ok(self.connection.call("session/prompt", params, |message| decide(message, self.allowed))?.err())
    }
}

fn decide(message: &Value, allowed: Option<&str>) -> Option<Value> {
    let asked = &message["params"]["toolCall"]["rawInput"]["command"];
    let kind = if allowed.is_some_and(|command| asked == command) { "allow_once" } else { "reject_once" };
    let options = message["params"]["options"].as_array().filter(|_| message["method"] == "session/request_permission");
    Some(match options?.iter().find(|option| option["kind"] == kind) {
        Some(option) => json!({"outcome": {"outcome": "selected", "optionId": option["optionId"]}}),
        None => json!({"outcome": {"outcome": "cancelled"}}),
    })
}
