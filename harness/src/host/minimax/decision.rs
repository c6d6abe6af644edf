//! What MiniMax Code decides from the hooks of one event. It merges their decisions into one.

use serde_json::Value;

use super::hooks::{CLOSING, OPENING};
use super::layout::Layout;
use crate::host::common::reply::js_trim;
use crate::host::{Effect, Outcome};
use crate::model::Event;

/// The most UTF-16 units that are kept when texts are joined.
pub(super) const MAX_JOINED: usize = 65_536;
const DEFERRED: &str = "PreToolUse Plugin Hook requested deferred execution, which this host does not support.";

/// The decision of one hook, or of all hooks of an event.
#[derive(Debug, Clone, Default)]
pub(super) struct Decision {
    /// Whether the hook ends the turn.
    pub halts: bool,
    /// Whether the hook blocks the prompt or denies the tool.
    pub denies: bool,
    /// The hook's `permissionDecision`, if it is one that stops the tool.
    pub permission: Option<Permission>,
    /// The reason for a denial. A hook that allows a tool can give one too.
    pub reason: Option<String>,
    pub context: Option<String>,
    /// The text with which a Stop hook continues the turn.
    pub reminder: Option<String>,
    pub updated_input: Option<Value>,
}

/// A `permissionDecision` that stops a tool. Of two decisions, the greater one counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Permission {
    Defer,
    Deny,
}

/// Joins the texts that are not empty with a newline.
pub(super) fn joined(first: Option<&str>, second: Option<&str>) -> Option<String> {
    let texts: Vec<_> = first.into_iter().chain(second).filter(|text| !text.is_empty()).collect();
    if texts.is_empty() {
        return None;
    }
    Some(String::from_utf16_lossy(&texts.join("\n").encode_utf16().take(MAX_JOINED).collect::<Vec<_>>()))
}

impl Decision {
    /// Merges the decisions of an event's hooks, which are in the order of their declaration.
    pub fn of_all(decisions: &[Self], layout: Layout) -> Self {
        let mut all = decisions.iter().fold(Self::default(), Self::then);
        if layout == Layout::Codex
            && let Some(first_denial) = decisions.iter().find(|decision| decision.denies)
        {
            all.reason.clone_from(&first_denial.reason);
        }
        all
    }

    /// Merges this decision with a later one.
    pub fn then(self, later: &Self) -> Self {
        Self {
            halts: self.halts || later.halts,
            denies: self.denies || later.denies,
            permission: self.permission.max(later.permission),
            reason: later.reason.clone().or(self.reason),
            context: joined(self.context.as_deref(), later.context.as_deref()),
            reminder: joined(self.reminder.as_deref(), later.reminder.as_deref()),
            updated_input: later.updated_input.clone().or(self.updated_input),
        }
    }

    /// Returns what the host does on `event`. `tool` is the name of the tool that the model has called.
    pub fn outcome(&self, event: Event, tool: Option<&str>) -> Outcome {
        match event {
            Event::Stop if self.halts => Outcome::NOTHING,
            Event::Stop => self.reminder.as_ref().map_or(Outcome::NOTHING, Outcome::block),
            Event::Tool => self.tool_outcome(tool),
            _ if self.halts => Effect::EndTurn.into(),
            _ if self.denies => Outcome::block(self.reason.clone().unwrap_or_default()),
            _ => context(self.context.as_deref().unwrap_or_default()),
        }
    }

    fn tool_outcome(&self, tool: Option<&str>) -> Outcome {
        let text = js_trim(self.context.as_deref().unwrap_or_default());
        let deny = |reason: &str| Outcome::block(joined(Some(reason), Some(text)).unwrap_or_default());
        let breaks_shell = tool == Some("bash") && self.updated_input.as_ref().is_some_and(|input| !suits_shell(input));
        if breaks_shell && !self.denies {
            Outcome::block("PreToolUse Plugin Hook returned invalid input for bash.")
        } else if self.halts {
            Effect::EndTurn.into()
        } else if self.permission == Some(Permission::Defer) {
            deny(DEFERRED)
        } else if self.denies {
            deny(self.reason.as_deref().unwrap_or("Tool blocked by Plugin Hook."))
        } else {
            context(text)
        }
    }
}

fn context(text: &str) -> Outcome {
    if text.is_empty() {
        return Outcome::NOTHING;
    }
    Outcome { framed: Some(format!("{OPENING}{text}{CLOSING}")), ..Outcome::context(text) }
}

/// Whether the shell tool accepts `input`.
fn suits_shell(input: &Value) -> bool {
    let is_valid = |(key, value): (&String, &Value)| match key.as_str() {
        "command" | "description" => value.is_string(),
        "timeout_ms" => value.as_f64().is_some_and(|milliseconds| milliseconds > 0.0),
        "run_in_background" => value.is_boolean(),
        _ => false,
    };
    input.as_object().is_some_and(|input| input.contains_key("command") && input.iter().all(is_valid))
}
