//! Checks on a plugin's MCP server.

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked};
use crate::model::{Ending, Operation, ServerRun};
use crate::text::quote;

fn server_run(played: PlayedStep<'_>) -> Result<&ServerRun, CheckResult> {
    played.record().observed.server.as_ref().ok_or_else(|| CheckResult::Untestable("this step has no `mcp`".to_owned()))
}

fn only_json_rpc(run: &ServerRun) -> Checked {
    if let Some(line) = &run.stray_output {
        let message = format!("the server printed {} on stdout, which is not JSON-RPC", quote(line));
        return Err(CheckResult::wrong(message, "only JSON-RPC on stdout"));
    }
    Ok(())
}

pub fn served(played: PlayedStep, names: &[String]) -> Checked {
    let run = server_run(played)?;
    only_json_rpc(run)?;
    for memory in played.memories(names) {
        if let Some(failure) = &run.failure {
            return Err(CheckResult::missing(format!("the server gave no result: {failure}"), memory.title));
        }
        if !run.result.as_ref().is_some_and(|result| result.contains(&memory.title_marker)) {
            let message = format!("the recall tool did not return {}", quote(&memory.title));
            return Err(CheckResult::missing(message, memory.title));
        }
    }
    Ok(())
}

pub fn fails_clearly(played: PlayedStep) -> Checked {
    let run = server_run(played)?;
    only_json_rpc(run)?;
    if run.command.split(' ').next() == Some("rsrs") && run.result.is_none() {
        let why = "the host starts `rsrs` itself, so no code of the plugin runs without an engine";
        return Err(CheckResult::NotApplicable(why.to_owned()));
    }
    let exited_with_message = matches!(run.ending, Some(Ending::Exit(1..))) && !run.stderr.trim().is_empty();
    if run.reported_error || (run.result.is_none() && exited_with_message) {
        return Ok(());
    }
    let message = if run.result.is_some() {
        "without an engine, the recall tool reported a success"
    } else {
        "without an engine, the server failed without a message and a failing exit code"
    };
    Err(CheckResult::missing(message, "an error result, or a message on stderr and a failing exit code"))
}

pub fn ends(played: PlayedStep) -> Checked {
    let expected = "no process left";
    let run = server_run(played)?;
    if run.never_started {
        let why = run.failure.as_deref().unwrap_or_default();
        return Err(CheckResult::Untestable(format!("no server was started: {why}")));
    }
    if run.ending.is_none() {
        return Err(CheckResult::wrong("the server was still running 3 s after it was told to end", expected));
    }
    if let Some(command) = played.record().orphans.first() {
        return Err(CheckResult::wrong(format!("the server ended and left {} running", quote(command)), expected));
    }
    Ok(())
}

pub fn injected(played: PlayedStep, wanted: bool) -> Checked {
    let has_injected = played.record().calls_to(Operation::Inject).next().is_some();
    if wanted && !has_injected {
        return Err(CheckResult::missing("the instruction file was not injected", "one `rsrs inject --id` call"));
    }
    if has_injected && !wanted {
        let message = "the engine was told to rewrite an instruction file";
        return Err(CheckResult::wrong(message, "no `rsrs inject` call that writes"));
    }
    Ok(())
}
