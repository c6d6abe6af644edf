//! The wrapper text that some hosts put around the context of all hooks of one event.

use crate::host::{Effect, Outcome};
use crate::model::Output;

/// Sets the framed text of each context to what the model gets: all contexts, joined by newlines, in one wrapper.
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
