//! Checks on the end of a turn: the reminder to store memories, and the background review.

use super::{PlayedStep, later_reminder};
use crate::judge::check_result::{CheckResult, Checked};
use crate::judge::objection::is_written_by_plugin;
use crate::judge::unobserved::hook_calls;
use crate::judge::wording::{NAMING_MEMORY, names_memory};
use crate::model::{EndOfTurn, EngineCall, Event, Source, StepRecord};
use crate::text::{count, quote, seconds};

/// If the host waits longer than this for a Stop hook, that hook does the review itself and not in the background.
const LONGEST_STOP_MS: u64 = 2000;

/// Whether the end of this turn brought a reminder, in the way that the plugin promises.
fn brings_reminder(played: PlayedStep) -> Result<bool, CheckResult> {
    match played.criteria.promises.end_of_turn {
        EndOfTurn::LaterPrompt => later_reminder::follows(played),
        _ => Ok(played.record().observed.continuations > 0),
    }
}

fn no_reminder(message: &str) -> Checked {
    Err(CheckResult::missing(message, format!("a reminder: {NAMING_MEMORY}")).on(Event::Stop))
}

pub fn reminded(played: PlayedStep) -> Checked {
    let has_reminder = brings_reminder(played)?;
    if played.criteria.promises.end_of_turn == EndOfTurn::LaterPrompt {
        return if has_reminder { Ok(()) } else { no_reminder("the session's next prompt came without a reminder") };
    }
    if !has_reminder {
        return no_reminder("the turn ended without a reminder");
    }
    let record = played.record();
    let reminder = record.text_from(&[Source::Reminder]);
    let quoted = quote(&reminder);
    let command_hooks = if played.criteria.host.hooks().is_some() { record.hooks() } else { &[] };
    if !is_written_by_plugin(&reminder, command_hooks) {
        return no_reminder(&format!("the turn was continued with {quoted}, which is not a reminder"));
    }
    if !played.still_seen().iter().any(|seen| names_memory(&seen.text)) {
        return no_reminder(&format!("neither the reminder {quoted} nor earlier text names `rsrs` or a memory tool"));
    }
    Ok(())
}

pub fn not_reminded(played: PlayedStep) -> Checked {
    if brings_reminder(played)? {
        let message = "the plugin continued the turn with a reminder";
        return Err(CheckResult::wrong(message, "nothing: the turn ends").on(Event::Stop));
    }
    Ok(())
}

pub fn reminders(played: PlayedStep, wanted: usize) -> Checked {
    let mut turns = 0;
    let mut reminded = 0;
    for turn in played.earlier_steps().chain([played]) {
        if turn.record().session == played.record().session {
            turns += 1;
            reminded += usize::from(brings_reminder(turn)?);
        }
    }
    let message = format!("{reminded} of this session's {} had a reminder, not {wanted}", count(turns, "turn"));
    exactly(reminded, wanted, message, count(wanted, "reminder"))
}

/// A review is visible as a second agent, as a second request to the model, or as engine calls after the prompt's own.
pub fn reviews(played: PlayedStep, wanted: usize) -> Checked {
    let record = played.record();
    let expected = count(wanted, "background review");
    for hook in record.hooks() {
        if hook.event == Event::Stop && hook.awaited && hook.took_ms > LONGEST_STOP_MS {
            let message = format!("the turn was held for {}", seconds(hook.took_ms));
            return Err(CheckResult::wrong(message, expected).on(Event::Stop));
        }
    }
    let has_late_calls = hook_calls(record, played.criteria.plugin).any(|call| is_after_prompt(call, record));
    let started = record.reviews.max(usize::from(has_late_calls));
    // A plugin may skip the review while the engine does not answer, because nothing could be stored.
    if started < wanted && played.step().wait_ms() > 0 {
        return Ok(());
    }
    exactly(started, wanted, format!("{} started", count(started, "review")), expected)
}

fn is_after_prompt(call: &EngineCall, record: &StepRecord) -> bool {
    record.observed.prompt.is_none() || record.observed.model_asked_ms.is_some_and(|asked| call.at_ms > asked)
}

/// Holds if `actual` equals `wanted`. Too many is something wrong, and too few is something missing.
fn exactly(actual: usize, wanted: usize, message: String, expected: String) -> Checked {
    if actual > wanted {
        return Err(CheckResult::wrong(message, expected).on(Event::Stop));
    }
    if actual < wanted {
        return Err(CheckResult::missing(message, expected).on(Event::Stop));
    }
    Ok(())
}
