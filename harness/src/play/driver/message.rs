//! The protocol between the harness and a driver: one JSON object a line, on the driver's descriptor 3.
//!
//! The driver answers each [`Order`] with any number of [`Report`]s, and then `done`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Event, Seen, ToolAnswer};
use crate::scenario::Chat;

#[derive(Serialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Order<'a> {
    /// The host starts. Always the first.
    Load {
        root: &'a PathBuf,
        name: &'a str,
        home: &'a PathBuf,
        project: &'a PathBuf,
        setup: Value,
    },
    Open {
        session: &'a str,
        resumed: bool,
    },
    /// `tool` is a shell command that the model runs before it answers `Done.`
    Turn {
        session: &'a str,
        prompt: String,
        tool: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        chat: Option<&'a Chat>,
    },
    /// The model calls each tool of a tool server.
    Tools {
        text: &'a str,
    },
    /// The host exits. Always the last.
    Close,
}

#[derive(Deserialize)]
#[serde(tag = "is", rename_all = "kebab-case")]
pub enum Report {
    /// A callback of the plugin's begins. Without `limit_ms`, the host would wait for ever.
    Begin {
        id: u64,
        at_ms: u64,
        event: Event,
        name: String,
        payload: String,
        limit_ms: Option<u64>,
        awaited: bool,
    },
    /// `text` is the plugin's text in what it returned, or the error that it threw.
    End {
        id: u64,
        at_ms: u64,
        ending: CallbackEnding,
        text: String,
    },
    /// The host voided, dropped or cut what the last callback returned.
    Misread {
        why: String,
    },
    Seen(Seen),
    /// The prompt reached the model.
    Asked {
        at_ms: u64,
    },
    /// It never will.
    Blocked {
        why: String,
    },
    Tool {
        denied: Option<String>,
    },
    /// A tool server has handed over its OpenAPI document, or failed to.
    Serving {
        command: String,
        failure: Option<String>,
    },
    Answered(ToolAnswer),
    /// The plugin continued the turn.
    Continued,
    /// The host would not load the plugin.
    Refused {
        why: String,
    },
    /// The plugin needs something of the host that the driver lacks.
    Unsupported {
        what: String,
    },
    /// The host does not ask the plugin about a prompt like this one.
    Withheld {
        why: String,
    },
    /// The driver itself failed.
    Broken {
        why: String,
    },
    Done,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CallbackEnding {
    Returned,
    Threw,
    TimedOut,
}
