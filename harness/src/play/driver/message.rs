//! The protocol between the harness and a driver: one JSON object on each line, on the driver's descriptor 3.
//!
//! The driver answers each [`Order`] with any number of [`Report`]s, and then with `done`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Event, OfferedTool, Seen, ToolAnswer, ToolResult};
use crate::scenario::Chat;

/// A message from the harness to a driver.
#[derive(Serialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Order<'a> {
    /// The host starts and loads the plugin. This is always the first order.
    Load { root: &'a PathBuf, name: &'a str, home: &'a PathBuf, project: &'a PathBuf, setup: Value },
    /// A session is opened or resumed.
    Open { session: &'a str, resumed: bool },
    /// The user sends a prompt. `tool` is a shell command that the model runs before it answers `Done.`
    Turn {
        session: &'a str,
        prompt: String,
        tool: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        chat: Option<&'a Chat>,
    },
    /// The model calls one of the tools that the driver reported as `offered` in this session's last turn.
    Call { session: &'a str, name: &'a str, arguments: &'a Value },
    /// The model calls each tool of a tool server.
    Tools { text: &'a str },
    /// The host exits. This is always the last order.
    Close,
}

/// A message from a driver to the harness.
#[derive(Deserialize)]
#[serde(tag = "is", rename_all = "kebab-case")]
pub enum Report {
    /// One of the plugin's callbacks begins. If there is no `limit_ms`, the host would wait for ever.
    Begin { id: u64, at_ms: u64, event: Event, name: String, payload: String, limit_ms: Option<u64>, awaited: bool },
    /// A callback has ended. `text` is the text that the plugin returned, or the error that it threw.
    End { id: u64, at_ms: u64, ending: CallbackEnding, text: String },
    /// The host ignored, rejected or shortened what the last callback returned.
    Misread { why: String },
    /// The model got this text from the plugin.
    Seen(Seen),
    /// The host saves this text of the plugin's in the conversation. Only a host with `fleeting-text` reports this.
    Kept { text: String },
    /// The model's request offers these tools of the plugin's. A driver that never reports this gets no `call`.
    Offered { tools: Vec<OfferedTool> },
    /// The model got this back from the tool that it called.
    Returned(ToolResult),
    /// The prompt reached the model.
    Asked { at_ms: u64 },
    /// The prompt will never reach the model.
    Blocked { why: String },
    /// The tool call was allowed, or was denied for this reason.
    Tool { denied: Option<String> },
    /// A tool server has delivered its OpenAPI document, or has failed to.
    Serving { command: String, failure: Option<String> },
    /// A tool server has answered a call.
    Answered(ToolAnswer),
    /// The plugin continued the turn.
    Continued,
    /// The host would not load the plugin.
    Refused { why: String },
    /// The plugin needs something of the host that the driver lacks.
    Unsupported { what: String },
    /// The host does not pass a prompt like this one to the plugin.
    Withheld { why: String },
    /// The driver itself failed.
    Broken { why: String },
    /// The order is complete.
    Done,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CallbackEnding {
    Returned,
    Threw,
    TimedOut,
}
