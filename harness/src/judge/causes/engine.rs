//! Causes in the plugin's calls to the engine, and in the engine's answers.

use crate::judge::checks::PlayedStep;
use crate::model::{Diagnosis, EngineCall, Event, HookRun, Operation, Rule, StepRecord};
use crate::text::{clip, name_of, quote, seconds, shell_line};

const REASON_CHARACTERS: usize = 1000;
/// The rules that are broken when a hit does not reach the model.
const HIT_RULES: [Rule; 3] = [Rule::RecallReachesModel, Rule::RecallSentences, Rule::RecallFallback];

/// Whether the scenario makes the engine fail in this step.
pub fn is_broken_on_purpose(played: PlayedStep) -> bool {
    let has_state = played.scenario.steps().take(played.index + 1).any(|step| step.engine.state.is_some());
    has_state || !played.step().faults.is_empty()
}

pub fn wrong_arguments(call: &EngineCall) -> Diagnosis {
    let cause = format!(
        "The engine refused the arguments of {}. Its answer: {}",
        quote(&shell_line(&call.request)),
        reason(call)
    );
    Diagnosis::new(cause, "Correct the argument that the engine's answer names.")
}

/// Explains a request that a healthy engine refused, unless a later one succeeded.
pub fn refusal(played: PlayedStep) -> Option<Diagnosis> {
    let call = played.record().calls.iter().rfind(|call| call.operation != Operation::Status)?;
    let was_served = call.exit == 0 || call.committed.is_some() || !call.candidates.is_empty();
    if was_served || is_broken_on_purpose(played) {
        return None;
    }
    let cause = format!("The engine refused {}. Its answer: {}", quote(&shell_line(&call.request)), reason(call));
    Some(Diagnosis::new(cause, "Change the request as the engine's answer asks."))
}

fn reason(call: &EngineCall) -> String {
    clip(&call.answer.split_whitespace().collect::<Vec<_>>().join(" "), REASON_CHARACTERS)
}

/// Explains a hook that ended before the slow answer that the rule is about.
pub fn answer_not_awaited(rule: Rule, played: PlayedStep) -> Option<Diagnosis> {
    let operation = match rule {
        Rule::RecallReachesModel => Operation::Recall,
        Rule::StoreReceipt => Operation::Store,
        _ => return None,
    };
    let call = played.record().calls_to(operation).last()?;
    let hook = played.record().hook_behind(call)?;
    let waited_ms = hook.began_ms + hook.took_ms - call.at_ms;
    if waited_ms >= call.delay_ms {
        return None;
    }
    let cause = format!(
        "The hook stopped waiting for the engine after {}, and the answer takes {}.",
        seconds(waited_ms),
        seconds(call.delay_ms)
    );
    Some(Diagnosis::new(cause, "Give the engine call more time, within the hook's timeout."))
}

/// Explains hits that the engine returned and no prompt hook printed.
pub fn hits_not_printed(rule: Rule, played: PlayedStep, advice: &str) -> Option<Diagnosis> {
    let record = played.record();
    let hooks: Vec<&HookRun> = record.hooks().iter().filter(|hook| hook.event == Event::Prompt).collect();
    let has_hits = record.prompt_calls().any(|call| !call.hits.is_empty() && call.fault.is_none());
    if !HIT_RULES.contains(&rule) || hooks.is_empty() || !has_hits {
        return None;
    }
    let cause = if hooks.iter().all(|hook| hook.output.stdout.trim().is_empty()) {
        "The engine returned hits, but the prompt hook gave the host nothing."
    } else {
        let memories = played.all_memories();
        let has_title =
            |hook: &&HookRun| memories.iter().any(|memory| hook.output.stdout.contains(&memory.title_marker));
        // What a callback returns is recorded only in part.
        if played.criteria.host.hooks().is_none() || hooks.iter().any(has_title) {
            return None;
        }
        "The engine returned hits, but the prompt hook's output has none of their titles."
    };
    let general = "Compare the keys that you read with the engine's answer. Then check your filters, and that you \
                   print or return the result.";
    Some(Diagnosis::new(cause, if played.scenario.fix.contains_key(&rule) { advice } else { general }))
}

/// Returns the hook whose stalled engine call is still running after the step.
pub fn hook_that_left_the_engine(record: &StepRecord) -> Option<(&HookRun, &EngineCall)> {
    record.orphans.iter().find(|command| *command == "rsrs")?;
    let call = record.calls.iter().find(|call| call.fault.is_some() || call.delay_ms > 0)?;
    Some((record.hook_behind(call)?, call))
}

pub fn orphan(played: PlayedStep, advice: &str) -> Option<Diagnosis> {
    let (hook, call) = hook_that_left_the_engine(played.record())?;
    let name = hook.event_name();
    let operation = name_of(call.operation);
    let has_launcher = played.scenario.steps().take(played.index + 1).filter_map(|step| step.engine.launcher).last();
    let cause = if has_launcher == Some(true) {
        format!("The {name} hook left a stalled {operation} without ending the engine, a child of the npm launcher.")
    } else {
        format!("The {name} hook left a stalled {operation} without ending the engine.")
    };
    Some(Diagnosis::new(cause, advice))
}
