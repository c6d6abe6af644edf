//! The JSON line with which the engine answers every command.

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Skip,
    Warn,
    Pending,
    Fail,
}

/// The exit code is left out: 2 alone can mean written, not written, or bad arguments.
#[derive(Debug, Deserialize)]
pub struct Envelope {
    pub status: Status,
    #[serde(default)]
    pub summary: Value,
    #[serde(default)]
    pub items: Value,
    #[serde(default)]
    pub errors: Value,
    #[serde(default)]
    pub details: Value,
}

/// Why a call gave no envelope.
#[derive(Debug)]
pub enum NoAnswer {
    NotStarted(std::io::Error),
    TimedOut,
    Unreadable,
}

pub type Answer = Result<Envelope, NoAnswer>;

impl Envelope {
    /// The last line that is an envelope; a launcher may print a banner of its own around it.
    pub fn find(stdout: &[u8]) -> Option<Self> {
        stdout.rsplit(|&byte| byte == b'\n').find_map(Self::from_line)
    }

    /// Whether the output so far ends in a whole envelope.
    pub fn ends(stdout: &[u8]) -> bool {
        let last_line = stdout.strip_suffix(b"\n").and_then(|lines| lines.rsplit(|&byte| byte == b'\n').next());
        last_line.and_then(Self::from_line).is_some()
    }

    fn from_line(line: &[u8]) -> Option<Self> {
        line.starts_with(b"{").then(|| serde_json::from_slice(line).ok())?
    }

    pub fn first_error(&self) -> String {
        self.errors[0].as_str().unwrap_or_default().to_owned()
    }
}

/// The elements of an array; anything else has none.
pub fn rows(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
