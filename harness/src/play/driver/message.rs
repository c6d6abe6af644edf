//! The protocol between the harness and a driver: one JSON object on each line, on the driver's descriptor 3.
//!
//! The driver answers each [`Order`] with any number of [`Report`]s, and then with `done`. The protocol is
//! public: `docs/host-protocol.md` describes it, and within a version it only gains messages and fields.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::host::{Assume, HookFacts};
use crate::model::{Event, OfferedTool, Seen, ToolAnswer, ToolResult};
use crate::scenario::Chat;

/// A message from the harness to a driver.
#[derive(Serialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Order<'a> {
    /// A described host says what it finds in a plugin's folder. It runs none of the plugin's code for that.
    Inspect { root: &'a Path },
    /// A described host is about to run a hook.
    Prepare { hook: HookFacts<'a>, step: &'a Value },
    /// A hook of a described host has ended with this output.
    Read { hook: HookFacts<'a>, step: &'a Value, output: Value },
    /// A host that imports its plugins starts and loads the plugin. This is the first order of such a process.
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

/// An order as it is sent, with the case that the driver assumes where its host's behaviour is unknown.
#[derive(Serialize)]
pub struct Envelope<'a> {
    #[serde(flatten)]
    pub order: &'a Order<'a>,
    pub assume: Assume,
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
    /// The answer to `inspect`, `prepare` or `read`.
    Answer {
        #[serde(default)]
        value: Value,
    },
    /// The host's behaviour is not known here. The question completes the sentence "it is not known ...".
    Unknown { question: String },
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
