//! The library of entries, and the engine's ways of finding one.

use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::ids::{self, short};
use crate::matching::Tokens;
use crate::{Error, Memory, Setup};

pub const DEVICE: &str = "devbox/linux";
/// Seeded entries date from March 2026, so that no plugin takes one for a write of this session.
const SEEDED_AT_MS: u64 = 1_772_439_330_120;

/// Formats a time as the engine prints it. Sorting such texts sorts them by time.
pub fn timestamp(epoch_ms: u64) -> String {
    humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(epoch_ms)).to_string()
}

/// One memory in the library.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub kind: String,
    pub tags: Vec<String>,
    pub title: String,
    pub content: String,
    pub project: String,
    pub computer: String,
    pub emotion: f32,
    pub trivial: bool,
    pub created_at: String,
    pub updated_at: String,
    pub parent_id: String,
    pub supersedes: Option<String>,
    pub superseded_by: Option<String>,
    pub see_also: Vec<String>,
    pub recall_count: u32,
    /// The score that the entry gets whenever it matches.
    pub fixed_score: Option<f32>,
    /// Whether the entry comes from the setup and not from a call.
    pub seeded: bool,
    pub deleted: bool,
}

impl Entry {
    pub fn new(id: String, title: &str, content: &str, epoch_ms: u64) -> Entry {
        Entry {
            id,
            kind: "context".into(),
            title: title.into(),
            content: content.into(),
            computer: DEVICE.into(),
            emotion: -1.0,
            created_at: timestamp(epoch_ms),
            updated_at: timestamp(epoch_ms),
            ..Entry::default()
        }
    }

    pub fn importance(&self) -> &'static str {
        if self.trivial { "trivial" } else { "important" }
    }

    pub fn day(&self) -> &str {
        &self.created_at[..10]
    }

    pub fn shown_title(&self) -> &str {
        if self.title.is_empty() { "(untitled)" } else { &self.title }
    }

    pub fn tokens(&self) -> Tokens {
        Tokens::of(&format!("{}\n{}", self.title, self.content))
    }

    /// Returns the entry in the form that envelopes use.
    pub fn to_json(&self) -> Value {
        let mut letters = self.kind.chars();
        let kind: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        let mut entry = json!({
            "id": self.id, "kind": kind, "tags": self.tags, "title": self.title,
            "content": self.content, "user": "local", "computer": self.computer,
            "project": self.project, "created_at": self.created_at, "updated_at": self.updated_at,
            "emotion": self.emotion, "parent_id": self.parent_id, "importance": self.importance(),
            "device": DEVICE, "modified_by": DEVICE,
        });
        if let Some(id) = &self.supersedes {
            entry["supersedes"] = json!(id);
        }
        if let Some(id) = &self.superseded_by {
            entry["superseded_by"] = json!(id);
        }
        if !self.see_also.is_empty() {
            entry["see_also"] = json!(self.see_also);
        }
        entry
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Library {
    entries: Vec<Entry>,
    pub seed: u64,
    /// The number of extra entries that are counted and never match.
    pub filler: u32,
    /// Whether the seeded and filler entries are hidden, so that the library looks empty.
    pub seeds_hidden: bool,
    /// The number of writes since the last tidy.
    pub writes: u32,
}

impl Library {
    /// Creates the library that a setup describes.
    pub fn seeded(setup: &Setup) -> Result<Library, Error> {
        let mut library = Library { seed: setup.seed, filler: setup.filler, ..Library::default() };
        let refuse = |memory: &Memory, problem: String| Error::Memory { title: memory.title.clone(), problem };
        for (memory, n) in setup.memories.iter().zip(0..) {
            let id = memory.id.clone().unwrap_or_else(|| library.new_id(4));
            if !ids::is_uuid(&id) {
                return Err(refuse(memory, format!("id {id:?} is not a lower-case UUID")));
            }
            if library.get(&id).is_some() {
                return Err(refuse(memory, format!("id {id} is used twice")));
            }
            if memory.score.is_some_and(|score| !score.is_finite()) {
                return Err(refuse(memory, "its score is not a finite number".into()));
            }
            library.put(Entry {
                trivial: memory.trivial,
                fixed_score: memory.score,
                seeded: true,
                ..Entry::new(id, &memory.title, &memory.content, SEEDED_AT_MS + n * 1000)
            });
        }
        for (index, memory) in setup.memories.iter().enumerate() {
            let link = |name: &Option<String>| {
                let id = name.as_deref().map(|name| library.resolve(name).map(|entry| entry.id.clone()));
                id.transpose().map_err(|problem| refuse(memory, problem))
            };
            let parent = link(&memory.parent)?;
            let successor = link(&memory.superseded_by)?;
            library.entries[index].parent_id = parent.unwrap_or_default();
            library.entries[index].superseded_by = successor;
        }
        Ok(library)
    }

    /// Returns a new id whose short form differs from that of every entry.
    pub fn new_id(&self, version: u8) -> String {
        let mut n = self.entries.len() as u64;
        loop {
            let id = ids::uuid(self.seed, n, version);
            if self.entries.iter().all(|entry| short(&entry.id) != short(&id)) {
                return id;
            }
            n += 1;
        }
    }

    /// Adds an entry, or replaces the one with its id.
    pub fn put(&mut self, entry: Entry) {
        match self.get_mut(&entry.id) {
            Some(old) => *old = entry,
            None => self.entries.push(entry),
        }
    }

    /// Returns all entries, including deleted ones, oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !(entry.seeded && self.seeds_hidden))
    }

    /// Returns the entries that are not deleted.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.all().filter(|entry| !entry.deleted)
    }

    /// Returns the number of live entries, including the filler.
    pub fn live_count(&self) -> usize {
        self.live().count() + if self.seeds_hidden { 0 } else { self.filler as usize }
    }

    pub fn get(&self, id: &str) -> Option<&Entry> {
        self.live().find(|entry| entry.id == id)
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.id == id)
    }

    /// Finds an entry by its full id, then by a unique title, then by its short id. The error is the engine's message.
    pub fn resolve(&self, name: &str) -> Result<&Entry, String> {
        let key = name.strip_prefix('#').unwrap_or(name);
        let titled: Vec<_> = self.live().filter(|entry| entry.title == key).collect();
        let prefixed: Vec<_> = self.live().filter(|entry| short(&entry.id) == short(key)).collect();
        match (self.get(key), &titled[..], &prefixed[..]) {
            (Some(entry), _, _) | (_, &[entry], _) | (_, _, &[entry]) => Ok(entry),
            (_, _, []) => Err(format!("no such entry: {name}")),
            _ => Err(format!("prefix is not unique ({} hits): {name}", prefixed.len())),
        }
    }

    pub fn children<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.live().filter(move |entry| entry.parent_id == id)
    }

    /// Returns the ancestors of an entry, parent first. Their number is limited, in case the parents form a cycle.
    pub fn ancestors(&self, entry: &Entry) -> impl Iterator<Item = &Entry> {
        std::iter::successors(self.get(&entry.parent_id), |entry| self.get(&entry.parent_id)).take(self.entries.len())
    }

    /// Returns the entries that contain a token of `text`, each with the share of tokens that it contains, best first.
    pub fn overlapping(&self, text: &str) -> Vec<(f32, &Entry)> {
        let tokens = Tokens::of(text);
        let shares = self.live().map(|entry| (tokens.share_in(&entry.tokens()), entry));
        let mut found: Vec<_> = shares.filter(|(share, _)| *share > 0.0).collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found
    }
}
