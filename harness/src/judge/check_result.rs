//! The result of one check on one step.

use crate::model::Event;

#[derive(Debug, Clone)]
pub enum CheckResult {
    /// The check holds. The text is a remark for the report.
    Held(Option<String>),
    Broken(Violation),
    /// The check does not apply to this host or plugin, for this reason.
    NotApplicable(String),
    /// The check applies, but could not be made, for this reason.
    Untestable(String),
}

/// The way in which a check is broken.
#[derive(Debug, Clone)]
pub struct Violation {
    pub message: String,
    /// What should have happened.
    pub expected: String,
    /// True if the plugin did something wrong. False if it left something out, as a plugin that never runs does too.
    pub seen: bool,
    /// The event whose hooks are responsible.
    pub event: Event,
}

/// What a check's function returns. `Err` ends the check early with any result, so that a check can use `?`.
pub type Checked = Result<(), CheckResult>;

impl CheckResult {
    /// The check is broken because the plugin left something out.
    pub fn missing(message: impl Into<String>, expected: impl Into<String>) -> Self {
        Self::broken(message.into(), expected.into(), false)
    }

    /// The check is broken because the plugin did something wrong.
    pub fn wrong(message: impl Into<String>, expected: impl Into<String>) -> Self {
        Self::broken(message.into(), expected.into(), true)
    }

    fn broken(message: String, expected: String, seen: bool) -> Self {
        Self::Broken(Violation { message, expected, seen, event: Event::Prompt })
    }

    /// Names the event whose hooks are responsible. Without this call, it is the prompt.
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
