//! Checks on a plugin's MCP server.

use fake_rsrs::Operation;

use super::Moment;
use crate::judge::ruling::{Checked, Ruling, ensure, forbid};
use crate::text::quote;
use crate::transcript::{Ending, ServerRun};

fn run(moment: Moment<'_>) -> Result<&ServerRun, Ruling> {
    moment.record().observed.server.as_ref().ok_or_else(|| Ruling::Untestable("this step has no `mcp`".to_owned()))
}

fn only_json_rpc(run: &ServerRun) -> Checked {
    forbid(&run.stray_output, |line| {
        Ruling::wrong(
            format!("the server printed {} on stdout, which is not JSON-RPC", quote(line)),
            "only JSON-RPC on stdout",
        )
    })
}

pub fn served(moment: Moment, names: &[String]) -> Checked {
    let run = run(moment)?;
    only_json_rpc(run)?;
    moment.memories(names).iter().try_for_each(|memory| {
        forbid(&run.failure, |failure| {
            Ruling::missing(format!("the server gave no result: {failure}"), &memory.title)
        })?;
        let found = run.result.as_ref().is_some_and(|result| result.contains(&memory.title_marker));
        ensure(found, || {
            Ruling::missing(format!("the recall tool did not return {}", quote(&memory.title)), &memory.title)
        })
    })
}

pub fn fails_clearly(moment: Moment) -> Checked {
    let run = run(moment)?;
    only_json_rpc(run)?;
    let gave_up =
        run.result.is_none() && matches!(run.ending, Some(Ending::Exit(1..))) && !run.stderr.trim().is_empty();
    let message = if run.result.is_some() {
        "without an engine, the recall tool reported a success"
    } else {
        "without an engine, the server failed without a message and a failing exit code"
    };
    ensure(run.reported_error || gave_up, || {
        Ruling::missing(message, "an error result, or a message on stderr and a failing exit code")
    })
}

pub fn ends(moment: Moment) -> Checked {
    let expected = "no process left";
    ensure(run(moment)?.ending.is_some(), || {
        Ruling::wrong("the server was still running 3 s after it was told to end", expected)
    })?;
    forbid(&moment.record().orphans, |command| {
        Ruling::wrong(format!("the server ended and left {} running", quote(command)), expected)
    })
}

pub fn injected(moment: Moment, wanted: bool) -> Checked {
    match (moment.record().calls_to(Operation::Inject).next(), wanted) {
        (None, true) => Err(Ruling::missing("the instruction file was not injected", "one `rsrs inject --id` call")),
        (Some(_), false) => Err(Ruling::wrong(
            "the engine was told to rewrite an instruction file",
            "no `rsrs inject` call that writes",
        )),
        _ => Ok(()),
    }
}
