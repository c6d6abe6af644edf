//! Checks on the tools that the model is steered to, or offered by a tool server.

use fake_rsrs::Operation;

use super::Moment;
use crate::host::Event;
use crate::judge::ruling::{Checked, Ruling, ensure, forbid};
use crate::text::quote;
use crate::transcript::{Delivery, Source, ToolAnswer};

pub fn redirected(moment: Moment) -> Checked {
    let (record, expected) = (moment.record(), "a denial that names MCP or the server `openviking`");
    let missing = |message| Ruling::missing(message, expected).on(Event::Tool);
    let delivery = record.observed.tool.as_ref();
    let delivery = delivery.ok_or_else(|| Ruling::Untestable("the turn never came to the tool call".to_owned()))?;
    ensure(*delivery != Delivery::Delivered, || missing("the host's own tool was left to fail on the URI"))?;
    let told = record.text_from(&[Source::Tool]).to_lowercase();
    ensure(told.contains("mcp") || told.contains("openviking"), || missing("the denial points to no other tool"))
}

fn answers(moment: Moment<'_>) -> Result<&[ToolAnswer], Ruling> {
    let run = moment.record().observed.server.as_ref();
    let run = run.ok_or_else(|| Ruling::Untestable("this step has no `tools`".to_owned()))?;
    let expected = "a server whose OpenAPI document has tools";
    forbid(&run.failure, |failure| Ruling::missing(format!("the tool server failed: {failure}"), expected))?;
    ensure(!run.tools.is_empty(), || Ruling::missing("the OpenAPI document has no tool", expected))?;
    Ok(&run.tools)
}

fn described(answer: &ToolAnswer) -> String {
    match answer.status {
        Some(status) => format!("`{}` answered {status} {}", answer.name, quote(&answer.body)),
        None => format!("`{}` gave no answer: {}", answer.name, answer.body),
    }
}

pub fn reach_engine(moment: Moment, names: &[String]) -> Checked {
    let (answers, expected) = (answers(moment)?, "a request that the engine understands, and an answer in JSON");
    for answer in answers {
        let mut calls =
            moment.record().calls.iter().filter(|call| (answer.began_ms..=answer.ended_ms).contains(&call.at_ms));
        let wrong = |what: &str| Ruling::missing(format!("{}{what}", described(answer)), expected);
        ensure(calls.any(|call| call.operation != Operation::Usage), || wrong(", and sent no valid request"))?;
        ensure(answer.is_json && answer.status < Some(500), || wrong(""))?;
    }
    let returned = |marker: &str| answers.iter().any(|answer| answer.body.contains(marker));
    forbid(moment.memories(names).into_iter().filter(|memory| !returned(&memory.title_marker)), |memory| {
        Ruling::missing(format!("no tool returned {}", quote(&memory.title)), memory.title)
    })
}

pub fn fail_clearly(moment: Moment) -> Checked {
    let unclear = answers(moment)?.iter().filter(|answer| !(answer.is_json && answer.is_error));
    forbid(unclear, |answer| {
        Ruling::wrong(format!("while the engine failed, {}", described(answer)), "an error in JSON")
    })
}
