//! How WorkBuddy reads a hook's output. A hook that times out, is killed or cannot start blocks the prompt or the tool
//! call.

use serde_json::Value;

use crate::host::common::reply::{Reply, first_non_blank, js_trim};
use crate::host::{Effect, Outcome};
use crate::model::{Ending, Event, Hook, Output};

const DEFAULT_REASON: &str = "Blocked by PreToolUse hook";

pub(super) fn read(hook: &Hook, output: &Output) -> Outcome {
    let event = hook.event;
    let reply = Reply::parse(js_trim(&output.stdout));
    if let Some((_, output_so_far)) = request_to_detach(&output.stdout) {
        let misread =
            Some("the host stops reading after `\"async\": true`, and shows that JSON to the model".to_owned());
        return if event.opens_turn() {
            Outcome { misread, ..Outcome::context(output_so_far) }
        } else {
            Outcome::NOTHING
        };
    }
    let message = reply.as_ref().map_or(&*output.stdout, |reply| reason(reply).unwrap_or_default());
    let blocking = match (&output.ending, event) {
        (_, Event::Start) => None,
        (Ending::Exit(0), _) => reply.as_ref().and_then(|reply| blocking_outcome(reply, event)),
        (Ending::Exit(2), _) => Some(Outcome::block(first_non_blank(&[message, &output.stderr, "No stderr output"]))),
        (_, Event::Stop) => None,
        (Ending::TimedOut, _) => Some(Outcome::block(format!("Hook timed out after {}ms", hook.timeout_ms))),
        (Ending::Signal(_), _) => Some(Outcome::block(first_non_blank(&[message, DEFAULT_REASON]))),
        (Ending::NotStarted(why), _) => Some(Outcome::block(format!("Hook execution failed: {why}"))),
        _ => None,
    };
    let is_suppressed = reply.and_then(|reply| reply.flag("suppressOutput")) == Some(true);
    if let Some(outcome) = blocking {
        return outcome;
    }
    if !event.opens_turn() {
        return Outcome::NOTHING;
    }
    match structured_context(output) {
        Some(text) => Outcome::context(text),
        None if is_suppressed => Outcome::NOTHING,
        None => Outcome::context(&output.stdout),
    }
}

/// Returns `additionalContext`, which WorkBuddy reads after any exit code. A value of another type is converted to
/// text.
pub(super) fn structured_context(output: &Output) -> Option<String> {
    if output.ending.overran() {
        return None;
    }
    let reply = Reply::parse(js_trim(&output.stdout))?;
    Some(js_text(reply.specific()?.get("additionalContext")?)).filter(|text| !text.is_empty())
}

pub(super) fn detached_limit_ms(hook: &Hook, stdout: &str) -> Option<u64> {
    let (request, _) = request_to_detach(stdout)?;
    Some(request["asyncTimeout"].as_u64().filter(|limit| *limit > 0).unwrap_or(hook.timeout_ms))
}

/// Returns the first JSON object if it has `"async": true`, together with the output up to the end of its line.
fn request_to_detach(stdout: &str) -> Option<(Value, &str)> {
    let mut objects = serde_json::Deserializer::from_str(stdout).into_iter::<Value>();
    let first = objects.next()?.ok().filter(|first| first["async"] == true)?;
    let end = objects.byte_offset();
    Some((first, stdout[end..].find('\n').map_or(stdout, |newline| &stdout[..=end + newline])))
}

fn reason(reply: &Reply) -> Option<&str> {
    reply.text("stopReason").or(reply.text("reason")).or(reply.text("systemMessage"))
}

fn blocking_outcome(reply: &Reply, event: Event) -> Option<Outcome> {
    let default_reason = if reply.denies() { "Operation blocked" } else { DEFAULT_REASON };
    match event {
        Event::Prompt | Event::Tool if reply.halts() => Some(Effect::EndTurn.into()),
        _ if !reply.blocks() && !reply.denies() => None,
        Event::Stop => reason(reply).map(Outcome::block),
        Event::Tool => Some(Outcome::block(reply.denial_reason().or(reason(reply)).unwrap_or(default_reason))),
        _ => Some(Outcome::block(reply.denial_reason().or(reason(reply)).unwrap_or_default())),
    }
}

/// Converts a value to text as WorkBuddy's JavaScript does.
fn js_text(value: &Value) -> String {
    match value {
        Value::Null | Value::Bool(false) => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(js_text).collect::<Vec<_>>().join(","),
        Value::Object(_) => "[object Object]".to_owned(),
        other => other.to_string(),
    }
}
