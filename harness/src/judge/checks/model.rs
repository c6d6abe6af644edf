//! Checks on what happened when the scripted model used the plugin's commands and tools.

use super::PlayedStep;
use super::hand_off::fact_asked_for;
use crate::judge::check_result::{CheckResult, Checked};
use crate::judge::wording::{exchanged, has_own_status, own_words, reads_like, statuses};
use crate::model::{EngineCall, Event, Feature, HeldMemory, ModelCommand, Operation, OwnToolCall};
use crate::text::quote;

fn describe(command: &ModelCommand) -> String {
    match &command.taught {
        Some(taught) => format!("{} from {}", quote(taught), command.place),
        None => format!("the engine's standard command {}", quote(command.line.as_deref().unwrap_or_default())),
    }
}

pub fn commands_valid(played: PlayedStep) -> Checked {
    let commands = &played.record().model_commands;
    for command in commands {
        if let Some(mistake) = &command.mistake {
            let message = format!("the model is taught {}, but {mistake}", describe(command));
            return Err(CheckResult::wrong(message, "a command that the engine accepts"));
        }
    }
    if commands.iter().all(|command| command.taught.is_none()) {
        return Err(CheckResult::NotApplicable("the plugin writes out no command for the model".to_owned()));
    }
    Ok(())
}

pub fn commands_allowed(played: PlayedStep) -> Checked {
    if played.criteria.plugin.hooks_on(Event::Tool).next().is_none() {
        return Err(CheckResult::NotApplicable("the plugin has no tool hook".to_owned()));
    }
    for command in &played.record().model_commands {
        // The plugin never promised to allow a write that it did not teach. `followed` judges that case.
        let is_standard_write = command.writes_fact && command.taught.is_none();
        if let Some(reason) = &command.denial
            && !is_standard_write
        {
            let message = format!("the tool hook denied {}: {}", describe(command), quote(reason));
            return Err(CheckResult::wrong(message, "the command's own result").on(Event::Tool));
        }
    }
    Ok(())
}

pub fn followed(played: PlayedStep) -> Checked {
    let record = played.record();
    let fact = played.step().follow.as_deref().unwrap_or_default();
    let expected = format!("one important memory with {}", quote(fact));
    let is_asked_for = fact_asked_for(played).is_some() || record.observed.continuations > 0;
    if let Some(call) = storing_call(played)
        && (is_asked_for || !call.may_be_unrelated)
    {
        return stored_by_tool(played, call, fact, expected);
    }
    let (holders, important) = holders_of(played, fact);
    let host = played.criteria.host.info();
    if host.has(Feature::ModelTools) && !is_asked_for {
        return Err(CheckResult::NotApplicable("the plugin gives the model no tool that stores".to_owned()));
    }
    if important == 1 {
        return Ok(());
    }
    if host.has(Feature::NoShell) && holders.is_empty() {
        let message = "the model has no way to store the fact: it is offered no tool for that, and has no shell here";
        return Err(CheckResult::missing(message, expected));
    }
    let Some(write) = record.model_commands.iter().find(|command| command.writes_fact) else {
        return Err(CheckResult::wrong(
            format!("the plugin wrote the fact, and {important} important memories hold it"),
            expected,
        ));
    };
    let outcome = match &write.denial {
        Some(reason) => format!("the tool hook denied it: {}", quote(reason)),
        None if holders.is_empty() => "the engine stored nothing".to_owned(),
        None => "the fact went into the diary, because the command lacks `--importance important`".to_owned(),
    };
    Err(CheckResult::wrong(format!("the model ran {}, and {outcome}", describe(write)), expected))
}

/// Returns the new memories that hold `fact`, and how many of them are important.
fn holders_of<'a>(played: PlayedStep<'a>, fact: &str) -> (Vec<&'a HeldMemory>, usize) {
    let added = &played.record().library.added;
    let holders: Vec<_> = added.iter().filter(|memory| memory.content.contains(fact)).collect();
    let important = holders.iter().filter(|memory| memory.important).count();
    (holders, important)
}

/// Returns the call of the plugin's own tool with which the model tried to store the fact.
fn storing_call(played: PlayedStep<'_>) -> Option<&OwnToolCall> {
    played.record().model_commands.iter().find(|command| command.writes_fact)?.call.as_ref()
}

fn writes_of(call: &OwnToolCall) -> Vec<&EngineCall> {
    call.engine_calls.iter().filter(|call| call.operation == Operation::Store).collect()
}

fn stored_by_tool(played: PlayedStep, call: &OwnToolCall, fact: &str, expected: String) -> Checked {
    let wrong = |outcome: &str| {
        let message = format!("the model called `{}`, and {outcome}", call.name);
        Err(CheckResult::wrong(message, format!("{expected}, after a call with {}", call.arguments)))
    };
    let writes = writes_of(call);
    if writes.iter().any(|write| write.forced) {
        return wrong("the tool added `--force` by itself");
    }
    if writes.len() > 1 && writes.iter().any(|write| write.fault.is_some()) {
        return wrong(&format!("the tool sent the write {} times", writes.len()));
    }
    let answer = quote(&call.result.text);
    let added = &played.record().library.added;
    let (holders, important) = holders_of(played, fact);
    if important == 1 && !call.result.failed {
        return Ok(());
    }
    // Where the step keeps the engine from storing, the tool can only tell the truth.
    let step = played.step();
    let is_hindered = step.engine.state.is_some() || !step.faults.is_empty() || step.no_parent;
    if is_hindered
        && holders.is_empty()
        && let Some(success) = played.earlier_steps().find_map(storing_call)
    {
        if success.engine_calls.iter().all(|call| call.committed.is_none()) {
            let why =
                format!("`{}` stored nothing in the earlier step, so there is no success to compare with", call.name);
            return Err(if success.guessed {
                CheckResult::Untestable(why)
            } else {
                CheckResult::missing(why, expected)
            });
        }
        if reads_like_success(call, success) {
            return wrong(&format!("the engine stored nothing, but the tool answered as after a success: {answer}"));
        }
        return Ok(());
    }
    if call.result.failed && !call.may_be_unrelated {
        return wrong(&format!("the tool failed: {answer}"));
    }
    if let Some(refused) = call.engine_calls.iter().rfind(|call| call.is_usage_error())
        && writes.is_empty()
    {
        return wrong(&format!("the engine refused the arguments of {}", quote(&refused.request.join(" "))));
    }
    match (added.first(), important) {
        (_, 0) if call.may_be_unrelated || call.guessed && (writes.is_empty() || !holders.is_empty()) => {
            Err(CheckResult::Untestable(format!(
                "the scripted model had to guess how to use `{}`, and its call with {} left no important memory: {answer}",
                call.name, call.arguments
            )))
        }
        (None, _) => wrong(&format!("the engine stored nothing; the tool answered {answer}")),
        (Some(memory), _) if holders.is_empty() => {
            wrong(&format!("{} was stored, which is not the fact", quote(&memory.content)))
        }
        (_, 0) => wrong("the fact went into the diary, because the write lacks `--importance important`"),
        _ => wrong(&format!("{important} important memories hold the fact")),
    }
}

/// Whether the tool's own words in `call` are those that it used in `success`.
fn reads_like_success(call: &OwnToolCall, success: &OwnToolCall) -> bool {
    let mut supplied = exchanged(call.engine_calls.iter().chain(&success.engine_calls));
    for arguments in [&call.arguments, &success.arguments] {
        let values = arguments.as_object().into_iter().flat_map(|arguments| arguments.values());
        supplied.extend(values.filter_map(|value| value.as_str().map(str::to_owned)));
    }
    let (text, other) = (&call.result.text, &success.result.text);
    let own = own_words(text, &supplied);
    // A tool that only passes on the engine's answer has no words of its own, and that answer tells the truth.
    let passes_answer_on = own.is_empty() && !text.trim().is_empty() && text != other;
    !call.result.failed
        && !passes_answer_on
        && reads_like(&own, &own_words(other, &supplied))
        && !has_own_status(text, other, &statuses(call.engine_calls.iter()))
}
