//! Faults, and the choice of those that are due on a call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Operation};

/// A failure that the fake engine simulates, to test how your plugin handles it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    /// The operation that fails. If you leave it out, every operation except `usage` fails.
    pub on: Option<Operation>,
    /// The number of the one matching call that fails. Calls count from 1, starting when the faults are set. If you
    /// leave it out, every matching call fails.
    pub call: Option<u32>,
    /// Whether the fault starts only after the next `store` call.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub after_store: bool,
    /// The kind of failure.
    pub kind: FaultKind,
}

/// The way in which a call to the engine fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    /// The normal answer comes after this many milliseconds. A write is saved at once.
    Slow(u64),
    /// The same as `slow`, but only for writes that run the duplicate check.
    SlowDuplicateCheck(u64),
    /// No answer comes for ten minutes. Nothing is saved.
    Hang,
    /// A write is saved, and then no answer comes for ten minutes.
    CommitThenHang,
    /// A write is saved, but the answer is not JSON.
    CommitThenJunk,
    /// The engine prints a panic message on stderr and exits with code 101. Stdout is empty. Nothing is saved.
    Crash,
    /// The engine prints text that is not JSON and exits with code 0. Nothing is saved.
    Junk,
    /// The engine prints an extra line on stdout before the normal answer.
    Banner,
    /// The engine prints a warning on stderr and gives the normal answer.
    Noise,
    /// The JSON answer stops halfway. A write is saved.
    CutJson,
    /// The answer is valid JSON with the status `ok`, but its fields have the wrong types. A write is saved.
    WrongTypes,
    /// An `ok` answer gets the status `warn` and exit code 2 instead. A write is saved.
    Warn,
    /// The answer has the status `fail`, exit code 1 and no error text. Nothing is saved.
    BareFail,
    /// The answer is the error `request_outcome_unknown`. A write is saved.
    OutcomeUnknown,
    /// A recall or store gets the status `pending`, because the search index is not ready. Nothing is saved.
    IndexPending,
    /// A recall reports that this many entries are not indexed. A write reports that its indexing is pending.
    PartlyIndexed(u32),
    /// One of the engine's own hooks blocks a store. Nothing is saved.
    Blocked,
    /// The answer to a write includes the hint to tidy the library. Without this fault, the hint starts at the 30th
    /// write.
    TidyHint,
}

/// The faults that are set, each with the number of calls that it has matched.
#[derive(Serialize, Deserialize)]
pub struct Schedule(Vec<(Fault, u32)>);

impl Schedule {
    /// Creates a schedule in which no call has been counted yet.
    pub fn new(faults: Vec<Fault>) -> Result<Schedule, Error> {
        if faults.iter().any(|fault| fault.call == Some(0)) {
            return Err(Error::CallZero);
        }
        Ok(Schedule(faults.into_iter().map(|fault| (fault, 0)).collect()))
    }

    /// Counts a call and returns the faults that are due on it.
    pub fn advance(&mut self, operation: Operation) -> Due {
        let mut kinds = Vec::new();
        for (fault, seen) in &mut self.0 {
            if fault.after_store {
                fault.after_store = operation != Operation::Store;
                continue;
            }
            let matches = match fault.on {
                Some(on) => on == operation,
                None => operation != Operation::Usage,
            };
            if !matches {
                continue;
            }
            if fault.call.is_some() {
                *seen += 1;
            }
            if fault.call.is_none_or(|nth| nth == *seen) {
                kinds.push(fault.kind);
            }
        }
        Due { kinds, fired: None }
    }
}

/// The faults that are due on one call. A fault has an effect, and is journalled, only if some code takes it.
pub struct Due {
    kinds: Vec<FaultKind>,
    /// The first fault that was taken.
    pub fired: Option<FaultKind>,
}

impl Due {
    /// Takes the first fault for which `pick` has a value.
    pub fn take_with<T>(&mut self, pick: impl Fn(FaultKind) -> Option<T>) -> Option<T> {
        let (kind, value) = self.kinds.iter().find_map(|&kind| Some((kind, pick(kind)?)))?;
        self.fired.get_or_insert(kind);
        Some(value)
    }

    /// Takes the fault `wanted`, and returns whether it was due.
    pub fn take(&mut self, wanted: FaultKind) -> bool {
        let is_due = self.kinds.contains(&wanted);
        if is_due {
            self.fired.get_or_insert(wanted);
        }
        is_due
    }

    /// Takes `partly-indexed`, and returns its number of entries.
    pub fn take_unindexed(&mut self) -> Option<u32> {
        self.take_with(|kind| match kind {
            FaultKind::PartlyIndexed(count) => Some(count),
            _ => None,
        })
    }
}
