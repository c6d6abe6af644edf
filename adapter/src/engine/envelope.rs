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

/// The engine's answer to one command.
///
/// The exit code is not used, because code 2 can mean written, not written, or bad arguments.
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
    /// Parses the last line that is an envelope. A launcher may print a banner before or after that line.
    pub fn find(stdout: &[u8]) -> Option<Self> {
        stdout.rsplit(|&byte| byte == b'\n').find_map(Self::from_line)
    }

    /// Returns whether the output so far ends with a complete envelope.
    pub fn ends(stdout: &[u8]) -> bool {
        let last_line = stdout.strip_suffix(b"\n").and_then(|lines| lines.rsplit(|&byte| byte == b'\n').next());
        last_line.and_then(Self::from_line).is_some()
    }

    fn from_line(line: &[u8]) -> Option<Self> {
        if !line.starts_with(b"{") {
            return None;
        }
        serde_json::from_slice(line).ok()
    }

    pub fn first_error(&self) -> String {
        self.errors[0].as_str().unwrap_or_default().to_owned()
    }
}

/// Returns the elements of an array, and nothing for any other value.
pub fn rows(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
