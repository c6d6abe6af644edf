//! Checks on what the model is told at the start of a session: the rules for using memory, and notices.

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked};
use crate::judge::wording::{NAMING_MEMORY, lines_beyond, names_memory};
use crate::model::{Event, Feature, Need, Source, State};
use crate::scenario::{EngineChange, Notice};
use crate::text::quote;

pub fn rules_given(played: PlayedStep) -> Checked {
    if let Some(why) = played.criteria.unmet(&[Need::SessionRules]) {
        return Err(CheckResult::NotApplicable(why));
    }
    let given = played.text_so_far(&[Source::Manifest, Source::Start, Source::Prompt, Source::Late]);
    if !names_memory_or_tool(played, &given) {
        let message = format!("by the first prompt, the model got no {NAMING_MEMORY}");
        return Err(CheckResult::missing(message, NAMING_MEMORY).on(Event::Start));
    }
    Ok(())
}

/// Whether `text` names the engine, a memory tool, or one of the plugin's own tools, whatever that is called.
fn names_memory_or_tool(played: PlayedStep, text: &str) -> bool {
    names_memory(text) || played.record().observed.offered.iter().any(|tool| text.contains(&tool.name))
}

pub fn rules_withheld(played: PlayedStep, name: &str) -> Checked {
    let before = played.named(name).record();
    let at_start = before.text_from(&[Source::Start]);
    let given = if names_memory(&at_start) { at_start } else { before.answer() };
    let rules: Vec<&str> = given.lines().filter(|line| names_memory_or_tool(played, line)).collect();
    if rules.is_empty() {
        return Err(CheckResult::NotApplicable("no hook gives the rules, and the key governs only hooks".to_owned()));
    }
    if all_came(played, &rules) {
        return Err(CheckResult::wrong("the rules were still given", "no rules from a hook").on(Event::Start));
    }
    Ok(())
}

pub fn notice_beyond(played: PlayedStep, name: &str) -> Checked {
    let usual = played.named(name).record().context();
    if !lines_beyond(&played.record().context(), &usual).is_empty() {
        return Ok(());
    }
    let message = match engine_problem(&played.step().engine) {
        Some(problem) => format!("the model was not told that {problem}"),
        None => format!("the model was told nothing more than in step `{name}`"),
    };
    Err(CheckResult::missing(message, "a notice about the engine's state"))
}

/// What the user should learn about the engine after this change, for a failure message.
fn engine_problem(change: &EngineChange) -> Option<&'static str> {
    match change.state {
        Some(State::Empty) => Some("the library is empty"),
        Some(State::Unregistered | State::UnregisteredEarly) => Some("the engine has no account yet"),
        Some(State::SignedOut) => Some("the user is signed out"),
        Some(State::Missing) => Some("the engine is not installed"),
        Some(State::Ready) | None if change.model == Some(false) => Some("the engine's model is not installed"),
        Some(State::Ready) | None if change.other_entries.is_some() => Some("the library is nearly empty"),
        Some(State::Ready) | None => None,
        Some(_) => Some("the engine is not ready for use"),
    }
}

pub fn nothing_beyond(played: PlayedStep, name: &str) -> Checked {
    let usual = played.named(name).record().context();
    if let Some(line) = lines_beyond(&played.record().context(), &usual).first() {
        return Err(CheckResult::wrong(
            format!("the model was also told {}", quote(line)),
            format!("only this:\n{usual}"),
        ));
    }
    Ok(())
}

pub fn notice_not_repeated(played: PlayedStep, name: &str) -> Checked {
    let with_notice = played.named(name);
    // That step's own check names a step without the notice.
    let without_notice = with_notice.step().checks().find_map(|check| check.get_ref().earlier_steps().pop());
    let usual = without_notice.map(|name| played.named(name).record().context()).unwrap_or_default();
    // A chat bot builds each request anew. Unless it has saved the notice, the model has only one copy of it.
    let told = if played.criteria.host.info().has(Feature::Chats) {
        with_notice.record().observed.kept.join("\n")
    } else {
        with_notice.record().context()
    };
    if let Some(line) = notice_in(played, &told, &usual) {
        let message = format!("the notice {} is said again on the next prompt", quote(line));
        return Err(CheckResult::wrong(message, "the notice once in each session"));
    }
    Ok(())
}

pub fn no_notice(played: PlayedStep, notice: &Notice) -> Checked {
    let told = played.named(&notice.from).record().context();
    let usual: Vec<String> = notice.beyond.iter().map(|name| played.named(name).record().context()).collect();
    if let Some(line) = notice_in(played, &told, &usual.join("\n")) {
        let message = format!("the notice {} reached a session that it is not meant for", quote(line));
        return Err(CheckResult::wrong(message, "no notice"));
    }
    Ok(())
}

/// Returns the first line of a notice, if the whole notice came in this step. The notice is the lines that `told` has
/// and `usual` does not.
///
/// Every line must be there, because a single line that varies between turns can come again by chance.
fn notice_in<'a>(played: PlayedStep, told: &'a str, usual: &str) -> Option<&'a str> {
    let notice = lines_beyond(told, usual);
    if all_came(played, &notice) { notice.first().copied() } else { None }
}

/// Whether each of `lines` came with this step's prompt.
fn all_came(played: PlayedStep, lines: &[&str]) -> bool {
    let context = played.record().context();
    lines.iter().all(|line| lines_beyond(line, &context).is_empty())
}
