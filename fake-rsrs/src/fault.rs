//! Faults, and the choice of those that are due on a call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Operation};

/// A way in which some calls go wrong.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    /// The operation that it hits. Without one, it hits all but `usage`.
    pub on: Option<Operation>,
    /// Hit only the nth such call, from 1, counted since the faults were last set.
    pub call: Option<u32>,
    /// What goes wrong.
    pub kind: FaultKind,
}

/// What goes wrong with a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    /// The normal answer after this many milliseconds. A write commits at once.
    Slow(u64),
    /// Like `slow`, only for writes that run the duplicate check.
    SlowDuplicateCheck(u64),
    /// No answer for ten minutes. Nothing is written.
    Hang,
    /// A write commits, then no answer comes for ten minutes.
    CommitThenHang,
    /// A write commits, then the answer is not JSON.
    CommitThenJunk,
    /// A panic on stderr, no stdout, exit 101. Nothing is written.
    Crash,
    /// Stdout is not JSON, exit 0. Nothing is written.
    Junk,
    /// A line of noise on stdout before the good answer.
    Banner,
    /// Noise on stderr beside the good answer.
    Noise,
    /// The JSON stops halfway. A write commits.
    CutJson,
    /// Valid JSON with status ok and fields of the wrong types. A write commits.
    WrongTypes,
    /// What would be ok has status warn and exit 2. A write commits.
    Warn,
    /// Status fail and exit 1 with no error text. Nothing is written.
    BareFail,
    /// The error `request_outcome_unknown`. A write commits.
    OutcomeUnknown,
    /// A recall or store is pending because the index is not usable. Nothing is written.
    IndexPending,
    /// A recall reports this many entries as not indexed; a write reports its index as pending.
    PartlyIndexed(u32),
    /// An engine hook vetoes a store. Nothing is written.
    Blocked,
    /// A write carries the hint to tidy up, as it does anyway from the 30th.
    TidyHint,
}

/// The faults that are set, each with the number of calls that it has matched.
#[derive(Serialize, Deserialize)]
pub struct Schedule(Vec<(Fault, u32)>);

impl Schedule {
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
            if !fault.on.map_or(operation != Operation::Usage, |on| on == operation) {
                continue;
            }
            *seen += u32::from(fault.call.is_some());
            if fault.call.is_none_or(|nth| nth == *seen) {
                kinds.push(fault.kind);
            }
        }
        Due { kinds, fired: None }
    }
}

/// The faults that are due on one call. One that nothing takes has no effect and is not journalled.
pub struct Due {
    kinds: Vec<FaultKind>,
    /// The first that was taken.
    pub fired: Option<FaultKind>,
}

impl Due {
    /// Takes the first fault for which `pick` has a value.
    pub fn take_with<T>(&mut self, pick: impl Fn(FaultKind) -> Option<T>) -> Option<T> {
        let (kind, value) = self.kinds.iter().find_map(|&kind| Some((kind, pick(kind)?)))?;
        self.fired.get_or_insert(kind);
        Some(value)
    }

    pub fn take(&mut self, wanted: FaultKind) -> bool {
        self.take_with(|kind| (kind == wanted).then_some(())).is_some()
    }

    /// Takes `partly-indexed`, and returns its number of entries.
    pub fn take_unindexed(&mut self) -> Option<u32> {
        self.take_with(|kind| match kind {
            FaultKind::PartlyIndexed(count) => Some(count),
            _ => None,
        })
    }
}
