//! Checks on how hooks call the engine, how long they wait for it, and whether they stay out of the user's way.

use super::PlayedStep;
use crate::host::says_something;
use crate::judge::check_result::{CheckResult, Checked};
use crate::judge::unobserved::hook_calls;
use crate::model::{Delivery, EnginePlace, Event, HookRun, Operation, Source};
use crate::scenario::GivesUp;
use crate::text::{name_of, quote, seconds, shell_line};

const BUDGET_TOLERANCE_MS: u64 = 1000;
const QUICK_MS: u64 = 1000;

pub fn no_usage_error(played: PlayedStep) -> Checked {
    for call in &played.record().calls {
        if call.operation == Operation::Usage || call.forced {
            let request = quote(&shell_line(&call.request));
            let message = format!("the engine took the user's text for an option in {request}");
            return Err(CheckResult::wrong(message, "the text after `--`"));
        }
    }
    Ok(())
}

pub fn engine_never_gets(played: PlayedStep, text: &str) -> Checked {
    // A plugin may send its query in lower case, and that does not hide the text.
    let holds_text = |sent: &String| sent.to_lowercase().contains(&text.to_lowercase());
    for call in &played.record().calls {
        if holds_text(&call.text) || call.request.iter().any(holds_text) {
            let message = format!("{} reached the engine in a {} call", quote(text), name_of(call.operation));
            return Err(CheckResult::wrong(message, format!("no engine call with {}", quote(text))));
        }
    }
    Ok(())
}

pub fn engine_at(played: PlayedStep, place: EnginePlace) -> Checked {
    let place = name_of(place);
    let expected = format!("a recall by the engine in the place `{place}`");
    let Some(recall) = played.record().calls_to(Operation::Recall).next() else {
        return Err(CheckResult::missing(format!("the engine in the place `{place}` was not found"), expected));
    };
    if recall.via == fake_rsrs::Runtime::VIA {
        return Err(CheckResult::NotApplicable("the plugin calls the HTTP Runtime, and runs no `rsrs`".to_owned()));
    }
    if recall.via != place {
        let message = format!("the engine in the place `{}` was preferred to the one in `{place}`", recall.via);
        return Err(CheckResult::wrong(message, expected));
    }
    Ok(())
}

/// "Too late" is measured from the call's arrival, and "too early" from the hook's start. So the time that a slow
/// interpreter needs to start never counts against the plugin.
pub fn gives_up(played: PlayedStep, budget: &GivesUp) -> Checked {
    let record = played.record();
    let operation = name_of(budget.on);
    let expected = format!("giving up after {}", seconds(budget.after_ms));
    let Some(call) = record.calls_to(budget.on).next() else {
        return Err(CheckResult::missing(format!("the engine got no {operation} call"), expected));
    };
    let Some(hook) = record.hook_behind(call) else {
        return Err(CheckResult::NotApplicable("the hook's timing cannot be observed".to_owned()));
    };

    // The plugin has given up when its hook ends, or earlier when it starts the fallback search.
    let mut gave_up_ms = hook.began_ms + hook.took_ms;
    if !budget.whole_hook
        && let Some(fallback) = record.calls_to(Operation::Lookup).find(|lookup| lookup.at_ms > call.at_ms)
    {
        gave_up_ms = gave_up_ms.min(fallback.at_ms);
    }
    let waited_ms = gave_up_ms - call.at_ms;
    let is_late = waited_ms > budget.after_ms + BUDGET_TOLERANCE_MS;
    let is_early = !budget.whole_hook && gave_up_ms - hook.began_ms + BUDGET_TOLERANCE_MS < budget.after_ms;
    if is_late || is_early {
        let message = format!(
            "it waited {} on the stalled {operation}, with a budget of {}",
            seconds(waited_ms),
            seconds(budget.after_ms)
        );
        return Err(CheckResult::wrong(message, expected).on(hook.event));
    }
    Ok(())
}

pub fn inactive(played: PlayedStep) -> Checked {
    let record = played.record();
    let expected = "no engine call and no hook output";
    if let Some(call) = hook_calls(record, played.criteria.plugin).next() {
        return Err(CheckResult::wrong(format!("the engine got a {} call", name_of(call.operation)), expected));
    }
    if let Some(hook) = record.hooks().iter().find(|hook| says_something(&hook.output.stdout)) {
        let message = format!("the {} hook printed {}", hook.event_name(), quote(&hook.output.stdout));
        return Err(CheckResult::wrong(message, expected).on(hook.event));
    }
    if let Some(seen) = record.observed.seen.iter().find(|seen| seen.source != Source::Manifest) {
        return Err(CheckResult::wrong(format!("the model was told {}", quote(&seen.text)), expected));
    }
    Ok(())
}

pub fn turn_goes_on(played: PlayedStep) -> Checked {
    let record = played.record();
    let expected = "the prompt, in time";
    if let Some(hook) = record.hooks().iter().find(|hook| hook.output.ending.overran()) {
        let message = format!("the {} hook ran into the host's limit", hook.event_name());
        return Err(CheckResult::wrong(message, expected).on(hook.event));
    }
    if matches!(record.observed.prompt, Some(Delivery::Blocked(_))) {
        return Err(CheckResult::wrong("the prompt did not reach the model", expected));
    }
    Ok(())
}

pub fn tool_allowed(played: PlayedStep) -> Checked {
    let has_run = played.record().hooks().iter().any(|hook| hook.event == Event::Tool);
    let is_declared = played.criteria.plugin.hooks_on(Event::Tool).next().is_some();
    if !has_run && !is_declared {
        return Err(CheckResult::NotApplicable("the plugin has no tool hook".to_owned()));
    }
    match &played.record().observed.tool {
        Some(Delivery::Delivered) => Ok(()),
        Some(Delivery::Blocked(why)) => {
            let message = format!("the tool call was denied: {}", quote(why));
            Err(CheckResult::wrong(message, "the tool's own result").on(Event::Tool))
        }
        None => Err(CheckResult::Untestable("the turn never came to the tool call".to_owned())),
    }
}

pub fn tool_denied(played: PlayedStep) -> Checked {
    match &played.record().observed.tool {
        Some(Delivery::Blocked(_)) => Ok(()),
        Some(Delivery::Delivered) => {
            let message =
                format!("the tool call {} was allowed", quote(played.step().tool.as_deref().unwrap_or_default()));
            Err(CheckResult::missing(message, "a denial with its reason").on(Event::Tool))
        }
        None => Err(CheckResult::Untestable("the turn never came to the tool call".to_owned())),
    }
}

/// The time is counted from the start of the first hook, because a host may run several hooks at once.
pub fn quick(played: PlayedStep) -> Checked {
    let record = played.record();
    let is_before_model =
        |hook: &&HookRun| record.observed.model_asked_ms.is_none_or(|asked| hook.began_ms + hook.took_ms <= asked);
    let hooks =
        || record.hooks().iter().filter(|hook| hook.event == Event::Prompt && hook.awaited).filter(is_before_model);
    let began_ms = hooks().map(|hook| hook.began_ms).min();
    let ended_ms = hooks().map(|hook| hook.began_ms + hook.took_ms).max();
    let (Some(began_ms), Some(ended_ms)) = (began_ms, ended_ms) else {
        return Err(CheckResult::NotApplicable("no prompt hook could be timed".to_owned()));
    };
    if ended_ms - began_ms > QUICK_MS {
        let message = format!(
            "the prompt waited {} for the plugin, although the engine answered at once",
            seconds(ended_ms - began_ms)
        );
        return Err(CheckResult::wrong(message, "less than a second"));
    }
    Ok(())
}

pub fn not_proxied(played: PlayedStep) -> Checked {
    match played.record().proxied.first() {
        Some(request) => Err(CheckResult::wrong(format!("the proxy got {}", quote(request)), "a direct connection")),
        None => Ok(()),
    }
}
