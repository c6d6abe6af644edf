//! The setup of an engine: the state and the memories that it starts with.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Fault;

/// The state of the engine on the user's machine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// The user is signed in, and everything works.
    #[default]
    Ready,
    /// The same as `ready`, but the library looks empty. Memories that are saved later can be found.
    Empty,
    /// The user never registered, and the engine is a newer release. `status` warns, and memory commands fail.
    Unregistered,
    /// The user never registered, and the engine is an older release. `status` is ok, but memory commands fail.
    UnregisteredEarly,
    /// The user is signed out but has local keys. Memory commands work.
    SignedOut,
    /// The library is locked, because the runtime does not have its key. `status` warns, and memory commands fail.
    Locked,
    /// Reads work and writes fail.
    ReadOnly,
    /// Memory is switched off. Commands answer ok and do nothing.
    Off,
    /// No `rsrs` is installed.
    Missing,
    /// All of the engine's workers are busy. `status` warns, and memory commands fail after waiting 120 s.
    Busy,
    /// The runtime is not running. A call with `--client-only` fails. Any other call starts the runtime, and the state
    /// becomes `ready`.
    RuntimeDown,
    /// The program has not downloaded its runtime yet. A call with `--client-only` fails, and any other call that needs
    /// the runtime waits a minute for the download.
    RuntimeNotDownloaded,
}

/// The generation of the engine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
pub enum Generation {
    /// The releases 1.x, which have no `/v1` interface.
    #[serde(rename = "1.x")]
    #[value(name = "1.x")]
    First,
    /// The releases 2.x.
    #[default]
    #[serde(rename = "2.x")]
    #[value(name = "2.x")]
    Second,
}

impl Generation {
    /// Returns the version that the fake reports.
    pub fn version(self) -> &'static str {
        match self {
            Self::First => "1.0.0",
            Self::Second => "2.0.0",
        }
    }
}

/// The state of the engine's rules in a host's instruction file, such as `AGENTS.md`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum InjectState {
    /// There is no file.
    Absent,
    /// The file exists without the engine's rules.
    None,
    /// The file holds outdated rules.
    Stale,
    /// The file holds the current rules.
    Fresh,
}

/// An entry that the library starts with.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Memory {
    /// A lower-case UUID. Without one, it is made from the seed.
    pub id: Option<String>,
    pub title: String,
    pub content: String,
    pub trivial: bool,
    /// The score that the memory gets whenever it matches.
    pub score: Option<f32>,
    /// The id or title of its parent.
    pub parent: Option<String>,
    /// The id or title of the memory that replaces it.
    pub superseded_by: Option<String>,
}

/// Everything that an engine starts with.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    pub generation: Generation,
    pub state: State,
    /// The memories, oldest first.
    pub memories: Vec<Memory>,
    /// The number of extra entries that are counted and never match.
    pub filler: u32,
    pub faults: Vec<Fault>,
    /// Whether the work is done by a child of the started process, as under npm's `rsrs`.
    pub launcher: bool,
    /// Whether the optional model's folder exists.
    pub model: bool,
    /// The name of another embedding model that the library uses, such as `granite-311m`. Empty means none.
    pub model_profile: String,
    /// The seed from which ids are generated.
    pub seed: u64,
    /// A text that all corrupt output contains.
    pub debris_marker: String,
    /// The HOME that the engine reports and writes under. Empty means `home` in its folder.
    pub home: PathBuf,
}
