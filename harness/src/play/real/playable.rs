//! The scenarios that cannot be played on a real host.

use std::collections::BTreeSet;

use super::live_host;
use crate::host::Host;
use crate::model::Mode;
use crate::scenario::{Scenario, Start};

const NEEDS_HOME: &str = "a real host needs to write under HOME itself";

/// Returns why `scenario` cannot be played in this mode, or `None` if it can.
pub fn unplayable(host: &dyn Host, mode: &Mode, scenario: &Scenario) -> Option<&'static str> {
    if !mode.is_real() {
        return None;
    }
    if scenario.steps().any(|step| step.machine.is_some()) && live_host(host).is_some() {
        return Some("a real host runs only on this machine");
    }
    let Some(host) = live_host(host) else {
        return scenario.steps().any(|step| step.read_only_home).then_some(NEEDS_HOME);
    };
    let mut known_sessions = BTreeSet::new();
    let mut session = "main";
    for step in scenario.steps() {
        session = step.session.as_deref().unwrap_or(session);
        let is_new = known_sessions.insert(session);
        let obstacles = [
            (step.fire.is_some(), "a real host cannot be made to fire a lone event or to send another payload"),
            (step.mcp.is_some(), "a real host does not show its exchange with an MCP server"),
            (step.call.is_some(), "the mock model calls no tool but the shell"),
            (step.in_review, "a real host cannot be made to play a turn inside a review"),
            (step.together, "the model's requests of two simultaneous sessions cannot be told apart"),
            (step.read_only_home, NEEDS_HOME),
            (step.follow.is_some(), "a real host cannot be made to show a command to the tool hooks alone"),
            (
                matches!(step.start, Some(Start::Compact | Start::Clear)),
                "the harness cannot make a real host compact or clear a session",
            ),
            (is_new && step.start == Some(Start::Resume), "a real host has no session older than the plugin"),
        ];
        for (applies, why) in obstacles {
            if applies {
                return Some(why);
            }
        }
        if let Some(prompt) = step.prompt_parts().first()
            && let Some(why) = host.cannot_submit(prompt)
        {
            return Some(why);
        }
    }
    None
}
