//! Which scenarios a real host cannot be made to play.

use std::collections::BTreeSet;

use super::live_host;
use crate::host::Host;
use crate::model::Mode;
use crate::scenario::{Scenario, Start};

const NEEDS_HOME: &str = "a real host needs to write under HOME itself";

/// Why `scenario` cannot be played in this mode, if it cannot.
pub fn unplayable(host: &dyn Host, mode: &Mode, scenario: &Scenario) -> Option<&'static str> {
    if !mode.is_real() {
        return None;
    }
    let Some(host) = live_host(host) else {
        return scenario.steps().any(|step| step.read_only_home).then_some(NEEDS_HOME);
    };
    let (mut begun, mut session) = (BTreeSet::new(), "main");
    scenario.steps().find_map(|step| {
        session = step.session.as_deref().unwrap_or(session);
        let is_new = begun.insert(session);
        let obstacles = [
            (step.fire.is_some(), "a real host cannot be made to fire a lone event or to send another payload"),
            (step.mcp.is_some(), "a real host does not show its exchange with an MCP server"),
            (step.call.is_some(), "the mock model calls no tool but the shell"),
            (step.together, "the model's requests of two simultaneous sessions cannot be told apart"),
            (step.read_only_home, NEEDS_HOME),
            (is_new && step.start == Some(Start::Resume), "a real host has no session older than the plugin"),
        ];
        let obstacle = obstacles.into_iter().find_map(|(met, why)| met.then_some(why));
        obstacle.or_else(|| host.cannot_say(step.prompt_parts().first()?))
    })
}
