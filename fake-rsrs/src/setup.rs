//! What a user says about an engine before it runs: its state and its memories.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Fault;

/// The condition of the machine that the engine runs on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// Signed in, and everything works.
    #[default]
    Ready,
    /// Like `ready`, with the seeded and filler entries hidden. Later writes are found.
    Empty,
    /// Never registered, on a late engine: `status` warns and memory commands fail.
    Unregistered,
    /// Never registered, on an early engine: `status` is ok and memory commands fail.
    UnregisteredEarly,
    /// Local keys and no token. Memory commands work.
    SignedOut,
    /// A session whose key the runtime does not hold: `status` warns and memory commands fail.
    Locked,
    /// Reads work and writes fail.
    ReadOnly,
    /// Memory is switched off: commands answer ok and do nothing.
    Off,
    /// No `rsrs` is installed.
    Missing,
    /// Every worker is taken: `status` warns, and memory commands fail after 120 s in the queue.
    Busy,
    /// No runtime listens. Client-only calls fail; any other starts it, and the state is `ready`.
    RuntimeDown,
}

/// What a host's instruction file holds.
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
    /// The score that it gets whenever it matches.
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
    pub state: State,
    /// Oldest first.
    pub memories: Vec<Memory>,
    /// Further entries that are counted and never match.
    pub filler: u32,
    pub faults: Vec<Fault>,
    /// Whether the work is done by a child of the started process, as under npm's `rsrs`.
    pub launcher: bool,
    /// Whether the optional model's folder exists.
    pub model: bool,
    /// Generated ids derive from it.
    pub seed: u64,
    /// Text that every kind of debris contains.
    pub debris_marker: String,
    /// The HOME that the engine reports and writes under. Empty means `home` in its folder.
    pub home: PathBuf,
}
