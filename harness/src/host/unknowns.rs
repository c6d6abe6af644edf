//! Behaviour that a host's contract leaves unknown.
//!
//! A host asks [`Unknowns::assumes_worst`] where it does not know. A scenario that met such a question is played under both
//! readings, and a verdict on which they differ is `undetermined`.

use std::collections::BTreeSet;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::os::lock;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Assume {
    /// The plausible behaviour that is hardest on a plugin.
    #[default]
    Worst,
    Best,
}

#[derive(Debug, Default)]
pub struct Unknowns {
    assumption: Assume,
    asked: Mutex<BTreeSet<String>>,
}

impl Unknowns {
    pub fn new(assumption: Assume) -> Self {
        Self { assumption, asked: Mutex::default() }
    }

    /// Whether to assume the harsh answer. `question` completes "it is not known ...".
    pub fn assumes_worst(&self, question: &str) -> bool {
        lock(&self.asked).insert(question.to_owned());
        self.assumption == Assume::Worst
    }

    pub fn pick<T>(&self, question: &str, harsh: T, kind: T) -> T {
        if self.assumes_worst(question) { harsh } else { kind }
    }

    pub fn asked(&self) -> BTreeSet<String> {
        lock(&self.asked).clone()
    }
}
