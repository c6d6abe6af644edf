//! Behaviour that a host's contract leaves unknown.
//!
//! A host asks [`Doubts::harsh`] where it does not know. A scenario that met such a question is played under both
//! readings, and a verdict on which they differ is `undetermined`.

use std::collections::BTreeSet;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::sync::lock;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reading {
    /// The plausible behaviour that is hardest on a plugin.
    #[default]
    Harsh,
    Kind,
}

#[derive(Debug, Default)]
pub struct Doubts {
    reading: Reading,
    asked: Mutex<BTreeSet<String>>,
}

impl Doubts {
    pub fn new(reading: Reading) -> Self {
        Self { reading, asked: Mutex::default() }
    }

    /// Whether to assume the harsh answer. `question` completes "it is not known ...".
    pub fn harsh(&self, question: &str) -> bool {
        lock(&self.asked).insert(question.to_owned());
        self.reading == Reading::Harsh
    }

    pub fn pick<T>(&self, question: &str, harsh: T, kind: T) -> T {
        if self.harsh(question) { harsh } else { kind }
    }

    pub fn asked(&self) -> BTreeSet<String> {
        lock(&self.asked).clone()
    }
}
