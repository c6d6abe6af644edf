//! Host behaviour that we do not know.
//!
//! A host module calls [`Unknowns::assumes_worst`] where the real behaviour is not known. A scenario that reaches such
//! a call is played twice, once for the worst case and once for the best case. If the two verdicts differ, the result
//! is `undetermined`.

use std::collections::BTreeSet;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::os::lock;

/// The case that is assumed for all unknown behaviour in one play.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Assume {
    /// The plausible behaviour that is most likely to break a plugin.
    #[default]
    Worst,
    /// The plausible behaviour that is least likely to break a plugin.
    Best,
}

/// The assumption of one play, and the questions that it was used for.
#[derive(Debug, Default)]
pub struct Unknowns {
    assumption: Assume,
    asked: Mutex<BTreeSet<String>>,
}

impl Unknowns {
    pub fn new(assumption: Assume) -> Self {
        Self { assumption, asked: Mutex::default() }
    }

    pub fn assumption(&self) -> Assume {
        self.assumption
    }

    /// Records the question, and returns whether to assume the worst case. `question` completes the sentence "it is not
    /// known ...".
    pub fn assumes_worst(&self, question: &str) -> bool {
        lock(&self.asked).insert(question.to_owned());
        self.assumption == Assume::Worst
    }

    /// Records the question, and returns the value for the assumed case.
    pub fn pick<T>(&self, question: &str, worst: T, best: T) -> T {
        if self.assumes_worst(question) { worst } else { best }
    }

    /// Returns the questions that were recorded so far.
    pub fn asked(&self) -> BTreeSet<String> {
        lock(&self.asked).clone()
    }
}
