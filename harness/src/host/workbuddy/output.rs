//! How WorkBuddy reads a hook's output. A hook that times out, is killed or cannot start blocks the prompt or the tool
//! call.

use serde_json::Value;

use super::hooks::DENIED;
use crate::host::common::reply::{first_non_blank, js_trim};
use crate::host::{Effect, Outcome};
use crate::model::{Ending, Event, Hook, Output};
use crate::text::js_json;

/// What WorkBuddy makes of one hook's output and exit status, before it looks at the event.
#[derive(Default)]
struct Parsed {
    /// The printed JSON, or `null`.
    reply: Value,
    /// Whether the hook objects, on purpose or by failing.
    objects: bool,
    /// Whether the hook objects on purpose. Only that continues a turn.
    blocks: bool,
    message: Option<String>,
}

pub(super) fn read(hook: &Hook, output: &Output) -> Outcome {
    let event = hook.event;
    if let Some((_, output_so_far)) = request_to_detach(&output.stdout) {
        let misread =
            Some("the host stops reading after `\"async\": true`, and shows that JSON to the model".to_owned());
        return if event.opens_turn() {
            Outcome { misread, ..Outcome::context(output_so_far) }
        } else {
            Outcome::NOTHING
        };
    }
    let mut parsed = parse(output);
    if output.ending == Ending::TimedOut {
        parsed.message = Some(format!("Hook timed out after {}ms", hook.timeout_ms));
    }
    match event {
        Event::Tool => on_tool(&parsed),
        Event::Stop if parsed.objects && parsed.blocks => parsed.message.map_or(Outcome::NOTHING, Outcome::block),
        Event::Prompt if parsed.objects && parsed.reply["continue"] == false => Effect::EndTurn.into(),
        Event::Prompt if parsed.objects => Outcome::block(parsed.denial_reason().unwrap_or_default()),
        Event::Start | Event::Prompt => match structured_context(output) {
            Some(text) => Outcome::context(text),
            None if parsed.reply["suppressOutput"] == true => Outcome::NOTHING,
            None => Outcome::context(&output.stdout),
        },
        _ => Outcome::NOTHING,
    }
}

fn parse(output: &Output) -> Parsed {
    let exit_code = match &output.ending {
        Ending::Exit(code) => Some(*code),
        Ending::Signal(_) => None,
        Ending::TimedOut => return Parsed { objects: true, ..Parsed::default() },
        Ending::NotStarted(why) => {
            return Parsed {
                objects: true,
                message: Some(format!("Hook execution failed: {why}")),
                ..Parsed::default()
            };
        }
        _ => return Parsed::default(),
    };
    let printed = js_trim(&output.stdout);
    let reply: Value = js_json::parse(printed.as_bytes()).unwrap_or_default();
    let permission = &reply["hookSpecificOutput"]["permissionDecision"];
    let decision = match (is_truthy(permission), permission.as_str(), reply["decision"].as_str()) {
        (true, Some("deny"), _) | (false, _, Some("block")) => Some(false),
        (true, Some("allow"), _) | (false, _, Some("approve")) => Some(true),
        _ => None,
    };
    let may_continue = if is_truthy(permission) { None } else { reply["continue"].as_bool() };
    let objects = match exit_code {
        Some(2) => true,
        Some(0) | None => !decision.or(may_continue).unwrap_or(exit_code.is_some()),
        Some(_) => false,
    };
    let mut message = ["stopReason", "reason", "systemMessage"].iter().find_map(|key| truthy_text(&reply[key]));
    if reply.is_null() && !printed.is_empty() {
        message = Some(printed.to_owned());
    }
    if exit_code == Some(2) {
        message.get_or_insert_with(|| first_non_blank(&[&output.stderr, "No stderr output"]).to_owned());
    }
    Parsed { objects, blocks: decision == Some(false) || exit_code == Some(2), message, reply }
}

impl Parsed {
    fn denial_reason(&self) -> Option<String> {
        truthy_text(&self.reply["hookSpecificOutput"]["permissionDecisionReason"]).or(self.message.clone())
    }
}

/// Returns the outcome on PreToolUse. There a `permissionDecision` that names the event wins over the exit code.
fn on_tool(parsed: &Parsed) -> Outcome {
    let specific = &parsed.reply["hookSpecificOutput"];
    let names_event = specific["hookEventName"] == Event::Tool.name();
    let default_reason = match specific["permissionDecision"].as_str() {
        Some("deny") if names_event => "Operation blocked",
        Some("allow" | "ask") if names_event => return Outcome::NOTHING,
        _ if parsed.objects => "Blocked by PreToolUse hook",
        _ => return Outcome::NOTHING,
    };
    if parsed.reply["continue"] == false {
        return Effect::EndTurn.into();
    }
    Outcome::block(parsed.denial_reason().unwrap_or_else(|| default_reason.to_owned()))
}

/// Gives the model the messages of all hooks of a Stop or a tool call, if one of them objects.
pub(super) fn join_messages(event: Event, runs: &mut [(&Output, Outcome)]) {
    let all: Vec<Parsed> = runs.iter().map(|(output, _)| parse(output)).collect();
    if event == Event::Stop && all.iter().any(|parsed| parsed.objects && parsed.blocks) {
        for ((_, outcome), parsed) in runs.iter_mut().zip(all) {
            if let Some(message) = parsed.message {
                // Only the message of a hook that asks for a block is shown with the hook's command.
                let framed = if parsed.blocks { None } else { Some(message.clone()) };
                *outcome = Outcome { framed, ..Outcome::block(message) };
            }
        }
    } else if event == Event::Tool {
        let reason_of = |parsed: &Parsed| truthy_text(&parsed.reply["hookSpecificOutput"]["permissionDecisionReason"]);
        let messages: Vec<&str> = all.iter().filter_map(|parsed| parsed.message.as_deref()).collect();
        let reason = all.iter().rev().find_map(reason_of).unwrap_or_else(|| messages.join("\n"));
        for (_, outcome) in runs {
            if matches!(outcome.effect, Effect::Block(_)) && !reason.is_empty() {
                outcome.framed = Some(format!("{DENIED}{reason}"));
            }
        }
    }
}

/// Returns `additionalContext`, which WorkBuddy reads after any exit code. A value of another type is converted to
/// text.
pub(super) fn structured_context(output: &Output) -> Option<String> {
    truthy_text(&parse(output).reply["hookSpecificOutput"]["additionalContext"])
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

/// Whether JavaScript takes the value for true.
pub(super) fn is_truthy(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == "" || value.as_f64() == Some(0.0))
}

fn truthy_text(value: &Value) -> Option<String> {
    if is_truthy(value) { Some(js_text(value)) } else { None }
}

/// Converts a value to text as JavaScript does.
pub(super) fn js_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(js_text).collect::<Vec<_>>().join(","),
        Value::Object(_) => "[object Object]".to_owned(),
        other => other.to_string(),
    }
}
