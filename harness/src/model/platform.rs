//! The platforms that a plugin's users are on, and the ways in which their machines differ from the author's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Platform {
    Linux,
    Macos,
    Windows,
}

/// One condition of another user's machine, which a scenario can set up on this one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Machine {
    /// `python3` and `python` are the Microsoft Store's stubs, and `py` is Python.
    StoreStubs,
    /// Python's default encoding is GBK.
    Gbk,
    /// Git has checked the plugin out with CRLF line endings.
    Crlf,
    /// `PATH` lacks the programs that macOS lacks.
    MacosPrograms,
    /// `python3` is Python 3.9.
    OldPython,
    /// `HOME` is reached through a symbolic link.
    Linked,
    /// The plugin has only the files that Git tracks.
    Cloned,
    /// The proxy variables are set.
    Proxy,
}

impl Platform {
    /// The platform that the harness runs on.
    pub const HERE: Self = if cfg!(target_os = "macos") { Self::Macos } else { Self::Linux };
}

impl Machine {
    /// Describes the condition, as the start of a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::StoreStubs => "on Windows, where `python3` and `python` are the Store's stubs",
            Self::Gbk => "on Chinese Windows, where Python's default encoding is GBK",
            Self::Crlf => "in a Git checkout with CRLF line endings",
            Self::MacosPrograms => "with only the programs that macOS has",
            Self::OldPython => "with the Python 3.9 of macOS",
            Self::Linked => "when the plugin's path has a symbolic link",
            Self::Cloned => "with only the files that Git tracks",
            Self::Proxy => "when `HTTP_PROXY` is set",
        }
    }

    /// Whether the host runs each hook's command for Windows here.
    pub fn is_windows(self) -> bool {
        matches!(self, Self::StoreStubs | Self::Gbk | Self::Crlf)
    }
}
