//! Checks on what the engine holds after a step.

use fake_rsrs::Tokens;

use super::PlayedStep;
use super::store::{answered_unlike, writes};
use crate::judge::check_result::{CheckResult, Checked};
use crate::judge::wording::quotes;
use crate::model::{Event, StepRecord};
use crate::text::quote;

/// This many characters from the start of a title are enough to recognise it.
const RECOGNISABLE_CHARACTERS: usize = 20;

/// Holds if the content of each earlier memory is still in the engine. It may have become part of a longer memory.
pub fn memories_kept(record: &StepRecord) -> Checked {
    let library = &record.library;
    for old in &library.removed {
        let successor = library.added.iter().find(|new| new.content.contains(&old.content));
        let loss = match successor {
            None if library.added.iter().any(|new| new.id == old.id) => "was overwritten",
            None => "was deleted or replaced",
            Some(new) if old.important && !new.important => "was made trivial",
            Some(new) if new.content == old.content && new.title != old.title => "got another title",
            Some(_) => continue,
        };
        let message = format!("the memory {} {loss}, although the user did not ask for that", quote(&old.title));
        return Err(CheckResult::wrong(message, "every earlier memory, unchanged"));
    }
    Ok(())
}

pub fn findable(played: PlayedStep, name: &str) -> Checked {
    let storing = played.named(name).record();
    let Some(memory) = storing.library.added.iter().find(|memory| memory.important) else {
        return Err(CheckResult::missing(format!("step `{name}` added no important memory"), "the stored fact"));
    };
    let title = quote(&memory.title);
    if Tokens::of(&memory.title).share_in(&Tokens::of(&memory.content)) == 0.0 {
        let message = format!("the fact was stored under the title {title}, which shares no word with it");
        return Err(CheckResult::wrong(message, "a title that says what the fact is about"));
    }
    if !played.record().calls.iter().any(|call| call.hits.contains(&memory.id)) {
        return Err(CheckResult::missing(
            format!("the plugin's recall did not find the stored fact {title}"),
            &memory.title,
        ));
    }
    let start: String = memory.title.chars().take(RECOGNISABLE_CHARACTERS).collect();
    let whole_words = start.rsplit_once(' ').map_or(start.as_str(), |(words, _)| words);
    if !quotes(&played.record().context(), whole_words) {
        let message = format!("the stored fact {title} came from the engine but did not reach the model");
        return Err(CheckResult::missing(message, &memory.title));
    }
    Ok(())
}

/// Holds if the fact is in the engine, or if the model can tell that it is not. `name` is a step that stored a fact.
pub fn not_lost(played: PlayedStep, name: &str) -> Checked {
    let prompt = played.step().prompt_parts().join("\n");
    let fact = prompt.split_once([':', '：']).map_or("", |(_, fact)| fact.trim());
    if played.record().library.added.iter().any(|memory| memory.important && memory.content == fact) {
        return Ok(());
    }
    if played.record().observed.hooks.as_ref().is_some_and(|hooks| hooks.iter().all(|hook| hook.event != Event::Prompt))
    {
        return Err(CheckResult::NotApplicable("the host did not give this prompt to the plugin".to_owned()));
    }
    let Err(silence) = answered_unlike(played, name) else { return Ok(()) };
    match writes(played).into_iter().find(|write| write.committed.is_some()) {
        Some(write) => {
            let (stored, asked) = (write.text.chars().count(), fact.chars().count());
            let message = format!(
                "a changed fact of {stored} characters was stored in place of {asked}, and reported as a success"
            );
            Err(CheckResult::wrong(message, "the whole fact, or a message that says what was lost"))
        }
        None => Err(silence),
    }
}

/// Holds if no text has a replacement character. The scenario's own texts must have none.
pub fn whole_characters(played: PlayedStep) -> Checked {
    let record = played.record();
    let sent =
        record.calls.iter().flat_map(|call| [(&call.title, "a title"), (&call.text, "the text of an engine call")]);
    let told = record.observed.seen.iter().map(|seen| (&seen.text, "the model's text"));
    for (text, place) in sent.chain(told) {
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(CheckResult::wrong(
                format!("{place} has half of a character: {}", quote(text)),
                "whole characters",
            ));
        }
    }
    Ok(())
}
