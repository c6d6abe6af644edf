//! What one check made of one step.

use crate::model::Event;

#[derive(Debug, Clone)]
pub enum CheckResult {
    /// With a remark for the report, or none.
    Held(Option<String>),
    Broken(Violation),
    NotApplicable(String),
    Untestable(String),
}

#[derive(Debug, Clone)]
pub struct Violation {
    pub message: String,
    pub expected: String,
    /// Something wrong was seen. Otherwise something was missing, which a dead plugin explains as well.
    pub seen: bool,
    /// The event whose hooks are to blame.
    pub event: Event,
}

/// Lets a check stop at its first breach with `?`.
pub type Checked = Result<(), CheckResult>;

impl CheckResult {
    pub fn missing(message: impl Into<String>, expected: impl Into<String>) -> Self {
        Self::Broken(Violation {
            message: message.into(),
            expected: expected.into(),
            seen: false,
            event: Event::Prompt,
        })
    }

    pub fn wrong(message: impl Into<String>, expected: impl Into<String>) -> Self {
        Self::Broken(Violation { message: message.into(), expected: expected.into(), seen: true, event: Event::Prompt })
    }

    pub fn on(self, event: Event) -> Self {
        match self {
            Self::Broken(violation) => Self::Broken(Violation { event, ..violation }),
            other => other,
        }
    }

    pub fn of(checked: Checked) -> Self {
        checked.err().unwrap_or(Self::Held(None))
    }
}

pub fn ensure(holds: bool, otherwise: impl FnOnce() -> CheckResult) -> Checked {
    if holds { Ok(()) } else { Err(otherwise()) }
}

/// Breaks on the first of `offenders`, if there is one.
pub fn forbid<T>(offenders: impl IntoIterator<Item = T>, check_result: impl FnOnce(T) -> CheckResult) -> Checked {
    offenders.into_iter().next().map_or(Ok(()), |offender| Err(check_result(offender)))
}
