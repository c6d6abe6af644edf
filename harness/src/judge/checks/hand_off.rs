//! Hand-offs: the plugin does not write a fact itself, but tells the model to store it.

use super::PlayedStep;
use super::store::writes;
use crate::judge::check_result::{CheckResult, Checked};
use crate::judge::wording::{lines_beyond, lines_beyond_without, misquotes, names_memory, quotes};
use crate::model::{Feature, Operation};
use crate::scenario::{Check, Stored};
use crate::text::quote;

/// Returns the fact that the user asks to store in this step, if any.
pub fn fact_asked_for(played: PlayedStep<'_>) -> Option<&Stored> {
    for check in played.step().checks() {
        if let Check::Stored(stored) = check.get_ref() {
            return Some(stored);
        }
    }
    None
}

/// Whether this step asked for a store, and got a hand-off that the plugin's promises allow.
pub fn handed_off(played: PlayedStep) -> bool {
    played.criteria.promises.store.may_hand_off()
        && writes(played).is_empty()
        && fact_asked_for(played).is_some_and(|stored| given(played, stored).is_ok())
}

/// Holds if the model got a hand-off. That text may repeat the fact or point to the user's message, but it must not
/// give the model a different fact.
pub fn given(played: PlayedStep, stored: &Stored) -> Checked {
    let host = played.criteria.host.info();
    let lines = hand_off_lines(played, stored);
    let expected = format!("a write of {}, or text that tells the model to store it", quote(&stored.fact));
    if lines.is_empty() {
        return Err(CheckResult::missing("nothing was written, and the model got nothing about it", expected));
    }
    if !host.has(Feature::BareHandOff) && !names_memory(&lines) {
        let message = "nothing was written, and the model's text names neither `rsrs` nor a memory tool";
        return Err(CheckResult::missing(message, expected));
    }
    let answer = played.record().answer();
    let host_joined_lines = host.has(Feature::OneLinePrompt) && quotes(&answer, &stored.fact_on_one_line());
    if !host_joined_lines && misquotes(&answer, &stored.fact) {
        return Err(CheckResult::wrong("the fact was handed to the model cut or changed", expected));
    }
    Ok(())
}

/// Holds if the model got no hand-off of `fact`.
pub fn not_given(played: PlayedStep, fact: &str) -> Checked {
    let expected = "nothing about the fact";
    // A plugin may repeat its query above the hits, and that is not a hand-off.
    let mut answer = played.record().answer();
    for recall in played.record().calls_to(Operation::Recall) {
        answer = answer.replace(&recall.text, "");
    }
    if answer.contains(fact) {
        return Err(CheckResult::wrong("the fact was handed to the model", expected));
    }
    // A hand-off that only points to the user's message is recognised by comparing it with an earlier one.
    for earlier in played.earlier_steps() {
        if let Some(stored) = fact_asked_for(earlier)
            && stored.beyond.is_some()
            && handed_off(earlier)
            && lines_beyond(&hand_off_lines(earlier, stored), &answer).is_empty()
        {
            return Err(CheckResult::wrong("the model was told to store this prompt", expected));
        }
    }
    Ok(())
}

/// Returns the lines of this step's answer that an ordinary prompt does not get. A repeated prompt does not count.
fn hand_off_lines(played: PlayedStep, stored: &Stored) -> String {
    let mut ordinary_answer = String::new();
    let mut prompts = vec![stored.fact.clone()];
    prompts.extend(played.step().say.clone());
    if let Some(name) = &stored.beyond {
        let ordinary = played.named(name);
        ordinary_answer = ordinary.record().answer();
        prompts.extend(ordinary.step().say.clone());
    }
    lines_beyond_without(&played.record().answer(), &ordinary_answer, &prompts).join("\n")
}
