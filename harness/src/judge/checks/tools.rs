//! Checks on the tools that the model is steered to, or offered by a tool server.

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked, ensure, forbid};
use crate::model::{Delivery, Event, Operation, Source, ToolAnswer};
use crate::text::quote;

pub fn redirected(played: PlayedStep) -> Checked {
    let (record, expected) = (played.record(), "a denial that names MCP or the server `openviking`");
    let missing = |message| CheckResult::missing(message, expected).on(Event::Tool);
    let delivery = record.observed.tool.as_ref();
    let delivery =
        delivery.ok_or_else(|| CheckResult::Untestable("the turn never came to the tool call".to_owned()))?;
    ensure(*delivery != Delivery::Delivered, || missing("the host's own tool was left to fail on the URI"))?;
    let told = record.text_from(&[Source::Tool]).to_lowercase();
    ensure(told.contains("mcp") || told.contains("openviking"), || missing("the denial points to no other tool"))
}

fn answers(played: PlayedStep<'_>) -> Result<&[ToolAnswer], CheckResult> {
    let run = played.record().observed.server.as_ref();
    let run = run.ok_or_else(|| CheckResult::Untestable("this step has no `tools`".to_owned()))?;
    let expected = "a server whose OpenAPI document has tools";
    forbid(&run.failure, |failure| CheckResult::missing(format!("the tool server failed: {failure}"), expected))?;
    ensure(!run.tools.is_empty(), || CheckResult::missing("the OpenAPI document has no tool", expected))?;
    Ok(&run.tools)
}

fn described(answer: &ToolAnswer) -> String {
    match answer.status {
        Some(status) => format!("`{}` answered {status} {}", answer.name, quote(&answer.body)),
        None => format!("`{}` gave no answer: {}", answer.name, answer.body),
    }
}

pub fn reach_engine(played: PlayedStep, names: &[String]) -> Checked {
    let (answers, expected) = (answers(played)?, "a request that the engine understands, and an answer in JSON");
    for answer in answers {
        let mut calls =
            played.record().calls.iter().filter(|call| (answer.began_ms..=answer.ended_ms).contains(&call.at_ms));
        let wrong = |what: &str| CheckResult::missing(format!("{}{what}", described(answer)), expected);
        ensure(calls.any(|call| call.operation != Operation::Usage), || wrong(", and sent no valid request"))?;
        ensure(answer.is_json && answer.status < Some(500), || wrong(""))?;
    }
    let returned = |marker: &str| answers.iter().any(|answer| answer.body.contains(marker));
    forbid(played.memories(names).into_iter().filter(|memory| !returned(&memory.title_marker)), |memory| {
        CheckResult::missing(format!("no tool returned {}", quote(&memory.title)), memory.title)
    })
}

pub fn fail_clearly(played: PlayedStep) -> Checked {
    let unclear = answers(played)?.iter().filter(|answer| !(answer.is_json && answer.is_error));
    forbid(unclear, |answer| {
        CheckResult::wrong(format!("while the engine failed, {}", described(answer)), "an error in JSON")
    })
}
