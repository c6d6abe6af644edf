//! Hosts that put the context of all of an event's hooks into one wrapper.

use crate::host::{Effect, Outcome};
use crate::model::Output;

/// Frames each context as the whole that the model gets: all of them, joined by newlines.
pub fn share(runs: &mut [(&Output, Outcome)], opening: &str, closing: &str) {
    let context = |outcome: &Outcome| match &outcome.effect {
        Effect::Context(text) => Some(text.clone()),
        _ => None,
    };
    let texts: Vec<String> = runs.iter().filter_map(|(_, outcome)| context(outcome)).collect();
    for (_, outcome) in runs.iter_mut().filter(|(_, outcome)| context(outcome).is_some()) {
        outcome.framed = Some(format!("{opening}{}{closing}", texts.join("\n")));
    }
}
