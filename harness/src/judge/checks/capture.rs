//! Checks on what a plugin sends of the conversation to the engine, and on where that text comes back.

use super::{PlayedStep, recall};
use crate::judge::check_result::{CheckResult, Checked};
use crate::model::{Captured, Event, Operation};
use crate::text::{count, quote};

/// What the model answers on every host.
const REPLY: &str = "Done.";

/// Returns the messages that the engine has stored (`Capture`) or archived (`Commit`) up to this step.
fn messages(played: PlayedStep<'_>, operation: Operation) -> impl Iterator<Item = &Captured> {
    let groups = played.transcript.steps[..=played.index].chunk_by(|a, b| a.began_ms == b.began_ms);
    // Steps that are played together share one list of calls.
    groups.flat_map(move |together| together[0].calls_to(operation)).flat_map(|call| &call.messages)
}

/// Counts how often `text` occurs in those messages of `role`.
fn occurrences(played: PlayedStep, operation: Operation, role: &str, text: &str) -> usize {
    let sent = messages(played, operation).filter(|message| message.role == role);
    sent.map(|message| message.text.matches(text).count()).sum()
}

/// Returns the prompts of the whole turns so far.
fn prompts(played: PlayedStep<'_>) -> Vec<&str> {
    let steps = played.scenario.steps().take(played.index + 1).filter(|step| step.fire.is_none());
    steps.filter_map(|step| step.say.as_deref()).collect()
}

pub fn profile_given(played: PlayedStep) -> Checked {
    let profiles = played.scenario.memories.iter().filter(|(_, memory)| memory.profile);
    let names: Vec<String> = profiles.map(|(name, _)| name.clone()).collect();
    if names.is_empty() {
        return Err(CheckResult::Untestable("no memory has `profile = true`".to_owned()));
    }
    recall::shown(played, &names).map_err(|check_result| check_result.on(Event::Start))
}

pub fn captured(played: PlayedStep, texts: &[String]) -> Checked {
    for text in texts {
        if occurrences(played, Operation::Capture, "user", text) == 0 {
            return Err(CheckResult::missing(format!("the engine never stored {}", quote(text)), text).on(Event::Stop));
        }
    }
    let turns = prompts(played).into_iter().filter(|prompt| texts.iter().any(|text| text == prompt)).count();
    let replies = occurrences(played, Operation::Capture, "assistant", REPLY);
    if replies < turns {
        let message = format!("the engine stored the model's answer in {replies} of {}", count(turns, "turn"));
        return Err(CheckResult::missing(message, "each prompt and each answer").on(Event::Stop));
    }
    Ok(())
}

pub fn committed(played: PlayedStep, texts: &[String]) -> Checked {
    for text in texts {
        if occurrences(played, Operation::Commit, "user", text) == 0 {
            let message = format!("no commit has archived {}", quote(text));
            return Err(CheckResult::missing(message, "a commit of its session").on(Event::Stop));
        }
    }
    Ok(())
}

const EACH_ONCE: &str = "each prompt and each answer once, and nothing else";

pub fn once(played: PlayedStep) -> Checked {
    for memory in played.all_memories() {
        if messages(played, Operation::Capture).any(|message| message.text.contains(&memory.title_marker)) {
            let message = format!("the recalled {} was captured again", quote(&memory.title));
            return Err(CheckResult::wrong(message, EACH_ONCE).on(Event::Stop));
        }
    }
    let prompts = prompts(played);
    for prompt in &prompts {
        let times_said = prompts.iter().filter(|other| other.contains(prompt)).count();
        stored_at_most(played, "user", prompt, times_said)?;
    }
    stored_at_most(played, "assistant", REPLY, prompts.len())
}

fn stored_at_most(played: PlayedStep, role: &str, text: &str, times_said: usize) -> Checked {
    let stored = occurrences(played, Operation::Capture, role, text);
    if stored > times_said {
        let message = format!("{} was said {} and stored {stored} times", quote(text), count(times_said, "time"));
        return Err(CheckResult::wrong(message, EACH_ONCE).on(Event::Stop));
    }
    Ok(())
}

pub fn hears(played: PlayedStep, text: &str) -> Checked {
    if !played.new_text().contains(text) {
        return Err(CheckResult::missing(format!("{} did not reach the model", quote(text)), text));
    }
    Ok(())
}

pub fn never_hears(played: PlayedStep, text: &str) -> Checked {
    if played.new_text().contains(text) {
        let message = format!("{}, said elsewhere, reached the model", quote(text));
        return Err(CheckResult::wrong(message, format!("nothing of {}", quote(text))));
    }
    Ok(())
}
