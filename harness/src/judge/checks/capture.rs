//! Checks on what a plugin sends of the conversation, and where it comes back.

use fake_rsrs::Operation;

use super::{Moment, recall};
use crate::host::Event;
use crate::judge::ruling::{Checked, Ruling, ensure, forbid};
use crate::text::{count, quote};
use crate::transcript::Captured;

/// What the model answers on every host.
const REPLY: &str = "Done.";

/// The messages that calls of this kind have stored, or archived, up to this step.
fn messages(moment: Moment<'_>, operation: Operation) -> impl Iterator<Item = &Captured> {
    let records = moment.transcript.steps[..=moment.index].chunk_by(|a, b| a.began_ms == b.began_ms);
    // Steps that are played together share one list of calls.
    records.flat_map(move |together| together[0].calls_to(operation)).flat_map(|call| &call.messages)
}

fn times(moment: Moment, operation: Operation, role: &str, text: &str) -> usize {
    let sent = messages(moment, operation).filter(|message| message.role == role);
    sent.map(|message| message.text.matches(text).count()).sum()
}

/// The prompts of the whole turns so far.
fn prompts(moment: Moment<'_>) -> Vec<&str> {
    let steps = moment.scenario.steps().take(moment.index + 1).filter(|step| step.fire.is_none());
    steps.filter_map(|step| step.say.as_deref()).collect()
}

pub fn profile_given(moment: Moment) -> Checked {
    let profiles = moment.scenario.memories.iter().filter(|(_, memory)| memory.profile);
    let names: Vec<String> = profiles.map(|(name, _)| name.clone()).collect();
    ensure(!names.is_empty(), || Ruling::Untestable("no memory has `profile = true`".to_owned()))?;
    recall::shown(moment, &names).map_err(|ruling| ruling.on(Event::Start))
}

pub fn captured(moment: Moment, texts: &[String]) -> Checked {
    forbid(texts.iter().filter(|text| times(moment, Operation::Capture, "user", text) == 0), |text| {
        Ruling::missing(format!("the engine never stored {}", quote(text)), text).on(Event::Stop)
    })?;
    let turns = prompts(moment).into_iter().filter(|prompt| texts.iter().any(|text| text == prompt)).count();
    let replies = times(moment, Operation::Capture, "assistant", REPLY);
    ensure(replies >= turns, || {
        let message = format!("the engine stored the model's answer in {replies} of {}", count(turns, "turn"));
        Ruling::missing(message, "each prompt and each answer").on(Event::Stop)
    })
}

pub fn committed(moment: Moment, texts: &[String]) -> Checked {
    forbid(texts.iter().filter(|text| times(moment, Operation::Commit, "user", text) == 0), |text| {
        Ruling::missing(format!("no commit has archived {}", quote(text)), "a commit of its session").on(Event::Stop)
    })
}

pub fn once(moment: Moment) -> Checked {
    let (prompts, expected) = (prompts(moment), "each prompt and each answer once, and nothing else");
    let stored = |marker: &str| messages(moment, Operation::Capture).any(|message| message.text.contains(marker));
    let injected = moment.all_memories().into_iter().filter(|memory| stored(&memory.title_marker));
    forbid(injected, |memory| {
        Ruling::wrong(format!("the recalled {} was captured again", quote(&memory.title)), expected).on(Event::Stop)
    })?;
    let said = prompts.iter().map(|text| ("user", *text, prompts.iter().filter(|other| other.contains(text)).count()));
    for (role, text, wanted) in said.chain([("assistant", REPLY, prompts.len())]) {
        let stored = times(moment, Operation::Capture, role, text);
        ensure(stored <= wanted, || {
            let message = format!("{} was said {} and stored {stored} times", quote(text), count(wanted, "time"));
            Ruling::wrong(message, expected).on(Event::Stop)
        })?;
    }
    Ok(())
}

pub fn hears(moment: Moment, text: &str) -> Checked {
    ensure(moment.view().contains(text), || Ruling::missing(format!("{} did not reach the model", quote(text)), text))
}

pub fn never_hears(moment: Moment, text: &str) -> Checked {
    ensure(!moment.view().contains(text), || {
        Ruling::wrong(
            format!("{}, said elsewhere, reached the model", quote(text)),
            format!("nothing of {}", quote(text)),
        )
    })
}
