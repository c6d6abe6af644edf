//! Checks on a plugin's MCP server.

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked, ensure, forbid};
use crate::model::{Ending, Operation, ServerRun};
use crate::text::quote;

fn run(played: PlayedStep<'_>) -> Result<&ServerRun, CheckResult> {
    played.record().observed.server.as_ref().ok_or_else(|| CheckResult::Untestable("this step has no `mcp`".to_owned()))
}

fn only_json_rpc(run: &ServerRun) -> Checked {
    forbid(&run.stray_output, |line| {
        CheckResult::wrong(
            format!("the server printed {} on stdout, which is not JSON-RPC", quote(line)),
            "only JSON-RPC on stdout",
        )
    })
}

pub fn served(played: PlayedStep, names: &[String]) -> Checked {
    let run = run(played)?;
    only_json_rpc(run)?;
    played.memories(names).iter().try_for_each(|memory| {
        forbid(&run.failure, |failure| {
            CheckResult::missing(format!("the server gave no result: {failure}"), &memory.title)
        })?;
        let found = run.result.as_ref().is_some_and(|result| result.contains(&memory.title_marker));
        ensure(found, || {
            CheckResult::missing(format!("the recall tool did not return {}", quote(&memory.title)), &memory.title)
        })
    })
}

pub fn fails_clearly(played: PlayedStep) -> Checked {
    let run = run(played)?;
    only_json_rpc(run)?;
    let gave_up =
        run.result.is_none() && matches!(run.ending, Some(Ending::Exit(1..))) && !run.stderr.trim().is_empty();
    let message = if run.result.is_some() {
        "without an engine, the recall tool reported a success"
    } else {
        "without an engine, the server failed without a message and a failing exit code"
    };
    ensure(run.reported_error || gave_up, || {
        CheckResult::missing(message, "an error result, or a message on stderr and a failing exit code")
    })
}

pub fn ends(played: PlayedStep) -> Checked {
    let expected = "no process left";
    ensure(run(played)?.ending.is_some(), || {
        CheckResult::wrong("the server was still running 3 s after it was told to end", expected)
    })?;
    forbid(&played.record().orphans, |command| {
        CheckResult::wrong(format!("the server ended and left {} running", quote(command)), expected)
    })
}

pub fn injected(played: PlayedStep, wanted: bool) -> Checked {
    match (played.record().calls_to(Operation::Inject).next(), wanted) {
        (None, true) => {
            Err(CheckResult::missing("the instruction file was not injected", "one `rsrs inject --id` call"))
        }
        (Some(_), false) => Err(CheckResult::wrong(
            "the engine was told to rewrite an instruction file",
            "no `rsrs inject` call that writes",
        )),
        _ => Ok(()),
    }
}
