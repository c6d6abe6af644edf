//! Checks on what a plugin sends of the conversation, and where it comes back.

use super::{PlayedStep, recall};
use crate::judge::check_result::{CheckResult, Checked, ensure, forbid};
use crate::model::{Captured, Event, Operation};
use crate::text::{count, quote};

/// What the model answers on every host.
const REPLY: &str = "Done.";

/// The messages that calls of this kind have stored, or archived, up to this step.
fn messages(played: PlayedStep<'_>, operation: Operation) -> impl Iterator<Item = &Captured> {
    let records = played.transcript.steps[..=played.index].chunk_by(|a, b| a.began_ms == b.began_ms);
    // Steps that are played together share one list of calls.
    records.flat_map(move |together| together[0].calls_to(operation)).flat_map(|call| &call.messages)
}

fn times(played: PlayedStep, operation: Operation, role: &str, text: &str) -> usize {
    let sent = messages(played, operation).filter(|message| message.role == role);
    sent.map(|message| message.text.matches(text).count()).sum()
}

/// The prompts of the whole turns so far.
fn prompts(played: PlayedStep<'_>) -> Vec<&str> {
    let steps = played.scenario.steps().take(played.index + 1).filter(|step| step.fire.is_none());
    steps.filter_map(|step| step.say.as_deref()).collect()
}

pub fn profile_given(played: PlayedStep) -> Checked {
    let profiles = played.scenario.memories.iter().filter(|(_, memory)| memory.profile);
    let names: Vec<String> = profiles.map(|(name, _)| name.clone()).collect();
    ensure(!names.is_empty(), || CheckResult::Untestable("no memory has `profile = true`".to_owned()))?;
    recall::shown(played, &names).map_err(|check_result| check_result.on(Event::Start))
}

pub fn captured(played: PlayedStep, texts: &[String]) -> Checked {
    forbid(texts.iter().filter(|text| times(played, Operation::Capture, "user", text) == 0), |text| {
        CheckResult::missing(format!("the engine never stored {}", quote(text)), text).on(Event::Stop)
    })?;
    let turns = prompts(played).into_iter().filter(|prompt| texts.iter().any(|text| text == prompt)).count();
    let replies = times(played, Operation::Capture, "assistant", REPLY);
    ensure(replies >= turns, || {
        let message = format!("the engine stored the model's answer in {replies} of {}", count(turns, "turn"));
        CheckResult::missing(message, "each prompt and each answer").on(Event::Stop)
    })
}

pub fn committed(played: PlayedStep, texts: &[String]) -> Checked {
    forbid(texts.iter().filter(|text| times(played, Operation::Commit, "user", text) == 0), |text| {
        CheckResult::missing(format!("no commit has archived {}", quote(text)), "a commit of its session")
            .on(Event::Stop)
    })
}

pub fn once(played: PlayedStep) -> Checked {
    let (prompts, expected) = (prompts(played), "each prompt and each answer once, and nothing else");
    let stored = |marker: &str| messages(played, Operation::Capture).any(|message| message.text.contains(marker));
    let injected = played.all_memories().into_iter().filter(|memory| stored(&memory.title_marker));
    forbid(injected, |memory| {
        CheckResult::wrong(format!("the recalled {} was captured again", quote(&memory.title)), expected)
            .on(Event::Stop)
    })?;
    let said = prompts.iter().map(|text| ("user", *text, prompts.iter().filter(|other| other.contains(text)).count()));
    for (role, text, wanted) in said.chain([("assistant", REPLY, prompts.len())]) {
        let stored = times(played, Operation::Capture, role, text);
        ensure(stored <= wanted, || {
            let message = format!("{} was said {} and stored {stored} times", quote(text), count(wanted, "time"));
            CheckResult::wrong(message, expected).on(Event::Stop)
        })?;
    }
    Ok(())
}

pub fn hears(played: PlayedStep, text: &str) -> Checked {
    ensure(played.view().contains(text), || {
        CheckResult::missing(format!("{} did not reach the model", quote(text)), text)
    })
}

pub fn never_hears(played: PlayedStep, text: &str) -> Checked {
    ensure(!played.view().contains(text), || {
        CheckResult::wrong(
            format!("{}, said elsewhere, reached the model", quote(text)),
            format!("nothing of {}", quote(text)),
        )
    })
}
