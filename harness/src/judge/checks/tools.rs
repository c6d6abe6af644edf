//! Checks on tools: those that a hook sends the model to, and those that a tool server offers.

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked};
use crate::model::{Delivery, Event, Operation, Source, ToolAnswer};
use crate::text::quote;

pub fn redirected(played: PlayedStep) -> Checked {
    let record = played.record();
    let told = record.text_from(&[Source::Tool]).to_lowercase();
    let message = match &record.observed.tool {
        None => return Err(CheckResult::Untestable("the turn never came to the tool call".to_owned())),
        Some(Delivery::Delivered) => "the host's own tool was left to fail on the URI",
        Some(Delivery::Blocked(_)) if told.contains("mcp") || told.contains("openviking") => return Ok(()),
        Some(Delivery::Blocked(_)) => "the denial points to no other tool",
    };
    Err(CheckResult::missing(message, "a denial that names MCP or the server `openviking`").on(Event::Tool))
}

/// Returns the answer of each tool of the tool server.
fn answers(played: PlayedStep<'_>) -> Result<&[ToolAnswer], CheckResult> {
    let Some(run) = &played.record().observed.server else {
        return Err(CheckResult::Untestable("this step has no `tools`".to_owned()));
    };
    let expected = "a server whose OpenAPI document has tools";
    if let Some(failure) = &run.failure {
        return Err(CheckResult::missing(format!("the tool server failed: {failure}"), expected));
    }
    if run.tools.is_empty() {
        return Err(CheckResult::missing("the OpenAPI document has no tool", expected));
    }
    Ok(&run.tools)
}

fn describe(answer: &ToolAnswer) -> String {
    match answer.status {
        Some(status) => format!("`{}` answered {status} {}", answer.name, quote(&answer.body)),
        None => format!("`{}` gave no answer: {}", answer.name, answer.body),
    }
}

pub fn reach_engine(played: PlayedStep, names: &[String]) -> Checked {
    let answers = answers(played)?;
    let expected = "a request that the engine understands, and an answer in JSON";
    for answer in answers {
        let mut calls =
            played.record().calls.iter().filter(|call| (answer.began_ms..=answer.ended_ms).contains(&call.at_ms));
        if !calls.any(|call| call.operation != Operation::Usage) {
            return Err(CheckResult::missing(format!("{}, and sent no valid request", describe(answer)), expected));
        }
        if !answer.is_json || answer.status >= Some(500) {
            return Err(CheckResult::missing(describe(answer), expected));
        }
    }
    for memory in played.memories(names) {
        if !answers.iter().any(|answer| answer.body.contains(&memory.title_marker)) {
            return Err(CheckResult::missing(format!("no tool returned {}", quote(&memory.title)), memory.title));
        }
    }
    Ok(())
}

pub fn fail_clearly(played: PlayedStep) -> Checked {
    for answer in answers(played)? {
        if !answer.is_json || !answer.is_error {
            return Err(CheckResult::wrong(
                format!("while the engine failed, {}", describe(answer)),
                "an error in JSON",
            ));
        }
    }
    Ok(())
}
