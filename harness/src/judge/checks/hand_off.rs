//! Hand-offs: the plugin does not write a fact itself, but tells the model to store it.

use super::PlayedStep;
use super::store::{is_v1_write, writes};
use crate::judge::check_result::{CheckResult, Checked};
use crate::judge::wording::{exchanged, lines_beyond, lines_beyond_without, misquotes, names_memory, quotes};
use crate::model::{Feature, Operation};
use crate::scenario::{Check, Stored};
use crate::text::quote;

/// The words with which a command line stores a fact, or prints the engine's instructions for storing one.
const STORING_WORDS: [&str; 4] = ["remember", "prompt", "--parent", "--importance"];
/// The engine's tools that cannot store a new fact, without their prefix. A plugin's own tool may have any other name.
const OTHER_TOOLS: [&str; 13] = [
    "recall", "search", "show", "list", "status", "diary", "tree", "chain", "history", "taxonomy", "retitle", "forget",
    "restore",
];
const SHORT_ID_LENGTH: usize = 8;
const FULL_ID_LENGTH: usize = 36;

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
///
/// A receipt for a write that never happened is not a hand-off. It is recognised in any language: it follows a write
/// that the engine refused, gives an id that does not exist, or names no way to store.
pub fn given(played: PlayedStep, stored: &Stored) -> Checked {
    let host = played.criteria.host.info();
    let lines = hand_off_lines(played, stored);
    let expected = format!("a write of {}, or text that tells the model to store it", quote(&stored.fact));
    if let Some(command) = refused_write(played) {
        let message = format!("nothing was written, because the engine refused the arguments of {}", quote(&command));
        return Err(CheckResult::wrong(message, expected));
    }
    if lines.is_empty() {
        return Err(CheckResult::missing("nothing was written, and the model got nothing about it", expected));
    }
    if let Some(id) = invented_id(played, &lines) {
        let message = format!("nothing was written, but the model was given the id {id}, which the engine never gave");
        return Err(CheckResult::wrong(message, expected));
    }
    if !host.has(Feature::BareHandOff) {
        if !names_memory(&lines) {
            let message = "nothing was written, and the model's text names neither `rsrs` nor a memory tool";
            return Err(CheckResult::missing(message, expected));
        }
        let prompt = played.step().say.as_deref().unwrap_or(&stored.fact);
        if !names_a_way_to_store(&lines.replace(prompt, " ")) {
            let message = "nothing was written, and the model's text names no way to write, such as `rsrs remember`";
            return Err(CheckResult::missing(message, expected));
        }
    }
    let answer = played.record().answer();
    let host_joined_lines = host.has(Feature::OneLinePrompt) && quotes(&answer, &stored.fact_on_one_line());
    if !host_joined_lines && misquotes(&answer, &stored.fact) {
        return Err(CheckResult::wrong("the fact was handed to the model cut or changed", expected));
    }
    let mut ascii_words = stored.fact.split(|c: char| !c.is_ascii_alphanumeric());
    if quotes(&answer, &stored.fact) && ascii_words.any(|word| !answer.contains(word)) {
        return Err(CheckResult::wrong("the fact was handed to the model with its capitals changed", expected));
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

/// Returns a write of this step that the engine refused as a usage error.
fn refused_write(played: PlayedStep) -> Option<String> {
    let mut refused = played.record().calls_to(Operation::Usage);
    // A plugin may read the command's help, to find out which flags it has.
    let call = refused
        .find(|call| call.exit != 0 && (is_v1_write(call) || call.request.iter().any(|word| word == "remember")))?;
    Some(call.request.join(" "))
}

/// Returns an id in `text` that came neither from the engine, nor from the host, nor from the user.
fn invented_id<'a>(played: PlayedStep, text: &'a str) -> Option<&'a str> {
    let mut known = vec![played.record().session.clone()];
    for step in played.earlier_steps().chain([played]) {
        known.extend(exchanged(step.record().calls.iter()));
        known.extend(step.step().say.clone());
        known.extend(step.record().hooks().iter().map(|hook| hook.payload.clone()));
    }
    ids_in(text).into_iter().find(|id| !known.iter().any(|string| string.contains(id)))
}

/// Returns the words of `text` that have the form of an entry's id. A part of a path is left out, and so is the value of
/// a flag, which is an example.
fn ids_in(text: &str) -> Vec<&str> {
    let mut ids = Vec::new();
    let mut previous = "";
    for word in text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_/".contains(c)).filter(|word| !word.is_empty()) {
        let is_hex = word.chars().all(|c| c.is_ascii_hexdigit() || (c == '-' && word.len() == FULL_ID_LENGTH));
        let is_dashes = word.starts_with('-');
        if is_hex && !is_dashes && matches!(word.len(), SHORT_ID_LENGTH | FULL_ID_LENGTH) && !previous.starts_with("--")
        {
            ids.push(word);
        }
        previous = word;
    }
    ids
}

/// Whether `text`, which names the engine or a tool, also names a command or a tool that can store a fact.
fn names_a_way_to_store(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).any(|word| {
        let is_tool = word != "rsrs" && names_memory(word);
        let action = word.rsplit('_').next().unwrap_or(word);
        STORING_WORDS.contains(&word) || (is_tool && word.contains('_') && !OTHER_TOOLS.contains(&action))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_not_an_example_or_a_part_of_a_path() {
        assert_eq!(ids_in("已存（1a2b3c4d）. id=00000000"), ["1a2b3c4d", "00000000"]);
        assert_eq!(ids_in("as 3f9a1c42-7b0e-4d55-9a31-6c2e8f40b7d1.").len(), 1);
        assert!(ids_in("use --parent 1a2b3c4d or --parent=1a2b3c4d, see /tmp/1a2b3c4d/x, on 2027-1-2").is_empty());
    }

    #[test]
    fn only_a_command_or_tool_that_writes_is_a_way_to_store() {
        for text in
            ["用rsrs --client-only remember写", "read `rsrs prompt`", "mcp__respire__memory_remember", "respire_save"]
        {
            assert!(names_a_way_to_store(text), "{text}");
        }
        for text in ["Saved to rsrs.", "Remembered. See `rsrs show` or memory_recall.", "已存入 rsrs-cli"] {
            assert!(!names_a_way_to_store(text), "{text}");
        }
    }
}
