//! Checks on how hooks treat the engine, the clock and the model's tools.

use super::PlayedStep;
use crate::host::says_something;
use crate::judge::check_result::{CheckResult, Checked, ensure, forbid};
use crate::judge::unobserved::hook_calls;
use crate::model::{Delivery, EnginePlace, Event, Operation, Source};
use crate::scenario::GivesUp;
use crate::text::{name_of, quote, seconds, shell_line};

const BUDGET_TOLERANCE_MS: u64 = 1000;

pub fn no_usage_error(played: PlayedStep) -> Checked {
    let as_option = played.record().calls.iter().filter(|call| call.operation == Operation::Usage || call.forced);
    forbid(as_option, |call| {
        CheckResult::wrong(
            format!("the engine took the user's text for an option in {}", quote(&shell_line(&call.request))),
            "the text after `--`",
        )
    })
}

pub fn engine_never_gets(played: PlayedStep, text: &str) -> Checked {
    // A plugin may fold the case of its query, which hides nothing.
    let holds = |sent: &String| sent.to_lowercase().contains(&text.to_lowercase());
    let holding = played.record().calls.iter().filter(|call| holds(&call.text) || call.request.iter().any(holds));
    forbid(holding, |call| {
        CheckResult::wrong(
            format!("{} reached the engine in a {} call", quote(text), name_of(call.operation)),
            format!("no engine call with {}", quote(text)),
        )
    })
}

pub fn engine_at(played: PlayedStep, place: EnginePlace) -> Checked {
    let (place, mut recalls) = (name_of(place), played.record().calls_to(Operation::Recall));
    let expected = format!("a recall by the engine in the place `{place}`");
    let recall = recalls
        .next()
        .ok_or_else(|| CheckResult::missing(format!("the engine in the place `{place}` was not found"), &expected))?;
    ensure(recall.via != fake_rsrs::Runtime::VIA, || {
        CheckResult::NotApplicable("the plugin calls the HTTP Runtime, and runs no `rsrs`".to_owned())
    })?;
    ensure(recall.via == place, || {
        CheckResult::wrong(
            format!("the engine in the place `{}` was preferred to the one in `{place}`", recall.via),
            &expected,
        )
    })
}

/// Lateness counts from the call's arrival and earliness from the hook's start, so a slow start-up is never blamed.
pub fn gives_up(played: PlayedStep, budget: &GivesUp) -> Checked {
    let record = played.record();
    let (operation, expected) = (name_of(budget.on), format!("giving up after {}", seconds(budget.after_ms)));
    let call = record
        .calls_to(budget.on)
        .next()
        .ok_or_else(|| CheckResult::missing(format!("the engine got no {operation} call"), &expected))?;
    let hook = record
        .hook_behind(call)
        .ok_or_else(|| CheckResult::NotApplicable("the hook's timing cannot be observed".to_owned()))?;
    let hook_ended = hook.began_ms + hook.took_ms;
    let next_call = record
        .calls
        .iter()
        .filter(|next| next.at_ms > call.at_ms && next.operation == Operation::Lookup)
        .map(|next| next.at_ms)
        .next();
    let gave_up = next_call.filter(|_| !budget.whole_hook).map_or(hook_ended, |next| next.min(hook_ended));
    let late = gave_up - call.at_ms > budget.after_ms + BUDGET_TOLERANCE_MS;
    let early = !budget.whole_hook && gave_up - hook.began_ms + BUDGET_TOLERANCE_MS < budget.after_ms;
    let message = format!(
        "it waited {} on the stalled {operation}, with a budget of {}",
        seconds(gave_up - call.at_ms),
        seconds(budget.after_ms)
    );
    ensure(!late && !early, || CheckResult::wrong(message, &expected).on(hook.event))
}

pub fn inactive(played: PlayedStep) -> Checked {
    let (record, expected) = (played.record(), "no engine call and no hook output");
    forbid(hook_calls(record, played.criteria.plugin), |call| {
        CheckResult::wrong(format!("the engine got a {} call", name_of(call.operation)), expected)
    })?;
    let talking = record.hooks().iter().filter(|hook| says_something(&hook.output.stdout));
    forbid(talking, |hook| {
        CheckResult::wrong(format!("the {} hook printed {}", hook.event.name(), quote(&hook.output.stdout)), expected)
            .on(hook.event)
    })?;
    forbid(record.observed.seen.iter().filter(|seen| seen.source != Source::Manifest), |seen| {
        CheckResult::wrong(format!("the model was told {}", quote(&seen.text)), expected)
    })
}

pub fn turn_goes_on(played: PlayedStep) -> Checked {
    let (record, expected) = (played.record(), "the prompt, in time");
    let overran = record.hooks().iter().filter(|hook| hook.output.ending.overran());
    forbid(overran, |hook| {
        CheckResult::wrong(format!("the {} hook ran into the host's limit", hook.event.name()), expected).on(hook.event)
    })?;
    ensure(!matches!(record.observed.prompt, Some(Delivery::Blocked(_))), || {
        CheckResult::wrong("the prompt did not reach the model", expected)
    })
}

pub fn tool_allowed(played: PlayedStep) -> Checked {
    let called_back = played.record().hooks().iter().any(|hook| hook.event == Event::Tool);
    ensure(called_back || played.criteria.plugin.hooks_on(Event::Tool).next().is_some(), || {
        CheckResult::NotApplicable("the plugin has no tool hook".to_owned())
    })?;
    match &played.record().observed.tool {
        Some(Delivery::Delivered) => Ok(()),
        Some(Delivery::Blocked(why)) => {
            Err(CheckResult::wrong(format!("the tool call was denied: {}", quote(why)), "the tool's own result")
                .on(Event::Tool))
        }
        None => Err(CheckResult::Untestable("the turn never came to the tool call".to_owned())),
    }
}
