//! Checks on the start of a session and the end of a turn.

use super::{PlayedStep, later_reminder};
use crate::judge::check_result::{CheckResult, Checked, ensure, forbid};
use crate::judge::objection::is_written_by_plugin;
use crate::judge::unobserved::hook_calls;
use crate::judge::wording::{lines_beyond, names_memory};
use crate::model::{EndOfTurn, Event, Source, State};
use crate::scenario::{EngineChange, Notice};
use crate::text::{count, quote, seconds};

/// A Stop hook that the host waits for longer than this is doing the review itself.
const HELD_MS: u64 = 2000;
const NAMING_MEMORY: &str = "text that names `rsrs` or a memory tool";

pub fn rules_given(played: PlayedStep) -> Checked {
    let given = played.record().text_from(&[Source::Manifest, Source::Start, Source::Prompt, Source::Late]);
    ensure(names_memory(&given), || {
        CheckResult::missing(format!("by the first prompt, the model got no {NAMING_MEMORY}"), NAMING_MEMORY)
            .on(Event::Start)
    })
}

pub fn rules_withheld(played: PlayedStep, name: &str) -> Checked {
    let before = played.named(name).record();
    let at_start = before.text_from(&[Source::Start]);
    let given = if names_memory(&at_start) { at_start } else { before.answer() };
    let rules: Vec<&str> = given.lines().filter(|line| names_memory(line)).collect();
    ensure(!rules.is_empty(), || {
        CheckResult::NotApplicable("no hook gives the rules, and the key governs only hooks".to_owned())
    })?;
    let context = played.record().context();
    let still_given = rules.iter().all(|line| lines_beyond(line, &context).is_empty());
    ensure(!still_given, || CheckResult::wrong("the rules were still given", "no rules from a hook").on(Event::Start))
}

pub fn notice_beyond(played: PlayedStep, name: &str) -> Checked {
    let noticed = !lines_beyond(&played.record().context(), &played.named(name).record().context()).is_empty();
    ensure(noticed, || {
        CheckResult::missing(
            match engine_problem(&played.step().engine) {
                Some(problem) => format!("the model was not told that {problem}"),
                None => format!("the model was told nothing more than in step `{name}`"),
            },
            "a notice about the engine's state",
        )
    })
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
    let (context, usual) = (played.record().context(), played.named(name).record().context());
    forbid(lines_beyond(&context, &usual), |line| {
        CheckResult::wrong(format!("the model was also told {}", quote(line)), format!("only this:\n{usual}"))
    })
}

pub fn notice_not_repeated(played: PlayedStep, name: &str) -> Checked {
    let first = played.named(name);
    let baseline = first.step().checks().find_map(|check| check.get_ref().earlier_steps().pop());
    let usual = baseline.map(|name| played.named(name).record().context()).unwrap_or_default();
    forbid(notice_in(played, &first.record().context(), &usual), |line| {
        CheckResult::wrong(
            format!("the notice {} is said again on the next prompt", quote(line)),
            "the notice once a session",
        )
    })
}

pub fn no_notice(played: PlayedStep, notice: &Notice) -> Checked {
    let told = played.named(&notice.from).record().context();
    let usual: Vec<String> = notice.beyond.iter().map(|name| played.named(name).record().context()).collect();
    forbid(notice_in(played, &told, &usual.join("\n")), |line| {
        CheckResult::wrong(
            format!("the notice {} reached a session that it is not meant for", quote(line)),
            "no notice",
        )
    })
}

/// The first line of a notice, if all of that notice came in this step. The notice is what `told` has beyond `usual`.
///
/// Every line must be there, because a line that merely varies between turns can come again by chance.
fn notice_in<'a>(played: PlayedStep, told: &'a str, usual: &str) -> Option<&'a str> {
    let context = played.record().context();
    let notice = lines_beyond(told, usual);
    let is_there = notice.iter().all(|line| lines_beyond(line, &context).is_empty());
    if is_there { notice.first().copied() } else { None }
}

/// Whether the end of this turn brought a reminder, in the way that the plugin promises.
fn brings_reminder(played: PlayedStep) -> Result<bool, CheckResult> {
    match played.criteria.promises.end_of_turn {
        EndOfTurn::LaterPrompt => later_reminder::follows(played),
        _ => Ok(played.record().observed.continuations > 0),
    }
}

pub fn reminded(played: PlayedStep) -> Checked {
    let (record, expected) = (played.record(), format!("a reminder: {NAMING_MEMORY}"));
    if played.criteria.promises.end_of_turn == EndOfTurn::LaterPrompt {
        return ensure(brings_reminder(played)?, || {
            CheckResult::missing("the session's next prompt came without a reminder", &expected).on(Event::Stop)
        });
    }
    ensure(record.observed.continuations > 0, || {
        CheckResult::missing("the turn ended without a reminder", &expected).on(Event::Stop)
    })?;
    let reminder = record.text_from(&[Source::Reminder]);
    let missing = |message: String| Err(CheckResult::missing(message, &expected).on(Event::Stop));
    let command_hooks = if played.criteria.host.hooks().is_some() { record.hooks() } else { &[] };
    if !is_written_by_plugin(&reminder, command_hooks) {
        return missing(format!("the turn was continued with {}, which is not a reminder", quote(&reminder)));
    }
    let mut told = played.conversation().into_iter().flat_map(|record| &record.observed.seen);
    if !told.any(|seen| names_memory(&seen.text)) {
        let reminder = quote(&reminder);
        return missing(format!("neither the reminder {reminder} nor earlier text names `rsrs` or a memory tool"));
    }
    Ok(())
}

pub fn not_reminded(played: PlayedStep) -> Checked {
    ensure(!brings_reminder(played)?, || {
        CheckResult::wrong("the plugin continued the turn with a reminder", "nothing: the turn ends").on(Event::Stop)
    })
}

pub fn reminders(played: PlayedStep, wanted: usize) -> Checked {
    let turns = (0..=played.index).map(|index| played.at(index));
    let turns = turns.filter(|turn| turn.record().session == played.record().session);
    let reminded: Vec<bool> = turns.map(brings_reminder).collect::<Result<_, _>>()?;
    let (all, continued) = (reminded.len(), reminded.iter().filter(|reminded| **reminded).count());
    let message = format!("{continued} of this session's {} had a reminder, not {wanted}", count(all, "turn"));
    let check_result = if continued > wanted { CheckResult::wrong } else { CheckResult::missing };
    ensure(continued == wanted, || check_result(message, count(wanted, "reminder")).on(Event::Stop))
}

/// A review shows as a second agent or model request, or else as engine calls after the prompt's own.
pub fn reviews(played: PlayedStep, wanted: usize) -> Checked {
    let (record, expected) = (played.record(), count(wanted, "background review"));
    let is_late =
        |at_ms| record.observed.prompt.is_none() || record.observed.model_asked_ms.is_some_and(|asked| at_ms > asked);
    let calls_late = hook_calls(record, played.criteria.plugin).any(|call| is_late(call.at_ms));
    let started = record.reviews.max(usize::from(calls_late));
    let held = record.hooks().iter().filter(|hook| hook.event == Event::Stop && hook.awaited && hook.took_ms > HELD_MS);
    forbid(held, |hook| {
        CheckResult::wrong(format!("the turn was held for {}", seconds(hook.took_ms)), &expected).on(Event::Stop)
    })?;
    let check_result = if started > wanted { CheckResult::wrong } else { CheckResult::missing };
    // A plugin may skip the review of a turn that a stalled engine could not store.
    let excused = started < wanted && played.step().wait_ms() > 0;
    ensure(started == wanted || excused, || {
        check_result(format!("{} started", count(started, "review")), expected).on(Event::Stop)
    })
}
