//! How Kimi Code reads a hook's output. Unknown keys are ignored, and the only JSON that blocks is a denial.

use serde_json::Value;

use crate::host::common::files::{self, Object};
use crate::host::common::reply::{Reply, first_non_blank, js_trim};
use crate::host::{Effect, Outcome};
use crate::model::{Ending, Event, Output};

/// The arguments of the shell tool, with their JSON types.
const SHELL_ARGUMENTS: [(&str, &str); 6] = [
    ("command", "string"),
    ("cwd", "string"),
    ("timeout", "integer"),
    ("description", "string"),
    ("run_in_background", "boolean"),
    ("disable_timeout", "boolean"),
];

pub(super) fn read(event: Event, output: &Output) -> Outcome {
    let block = |reasons: &[&str]| {
        let default = format!("Blocked by {} hook", event.name());
        Outcome::block(first_non_blank(&[first_non_blank(reasons), &default]))
    };
    match output.ending {
        Ending::Exit(0) => {}
        Ending::Exit(2) if event != Event::Start => return block(&[js_trim(&output.stderr)]),
        _ => return Outcome::NOTHING,
    }
    let printed = js_trim(&output.stdout);
    let Some(reply) = Reply::parse(printed) else {
        return if event == Event::Prompt { Outcome::context(printed) } else { Outcome::NOTHING };
    };
    let specific = |key: &str| as_text(reply.specific()?.get(key)?);
    let message = reply.0.get("message").and_then(as_text).or(specific("message")).unwrap_or_default();
    let message = js_trim(&message);
    let context = specific("additionalContext").filter(|text| !js_trim(text).is_empty());
    let reason = reply.denial_reason().unwrap_or_default();
    match (event, context) {
        (Event::Start, Some(context)) if !reply.denies() => Outcome::context(context),
        (Event::Start, _) => Outcome::NOTHING,
        (Event::Prompt, _) if reply.denies() => block(&[message, reason]),
        _ if reply.denies() => block(&[reason]),
        (Event::Prompt, Some(context)) if message.is_empty() => Outcome::context(js_trim(&context)),
        (Event::Prompt, context) => {
            Outcome { beside: context.map(|text| js_trim(&text).to_owned()), ..Outcome::context(message) }
        }
        _ => Outcome::NOTHING,
    }
}

/// Returns a string, a number or a boolean as text. Kimi takes any other value for a missing one.
fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => number.as_f64().map(|number| number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// Denies the call of `tool` if no hook has denied it, but the hooks have replaced its input with an invalid one.
pub(super) fn check_updated_input(runs: &mut [(&Output, Outcome)], tool: Option<&str>) {
    if runs.iter().any(|(_, outcome)| matches!(outcome.effect, Effect::Block(_))) {
        return;
    }
    let mut last = None;
    for (output, outcome) in runs {
        match updated_input(output) {
            Some(Value::Object(input)) => last = Some((input, outcome)),
            Some(_) => {
                *outcome =
                    Outcome::block("PreToolUse hook returned a malformed updatedInput: updatedInput must be an object");
                return;
            }
            None => {}
        }
    }
    if let Some((input, outcome)) = last
        && tool == Some("Bash")
        && let Some(refusal) = shell_refusal(&input)
    {
        *outcome = Outcome::block(refusal);
    }
}

fn updated_input(output: &Output) -> Option<Value> {
    if output.ending != Ending::Exit(0) {
        return None;
    }
    Reply::parse(js_trim(&output.stdout))?.specific()?.get("updatedInput").cloned()
}

/// Returns the message with which the shell tool refuses `input`, if it does.
fn shell_refusal(input: &Object) -> Option<String> {
    let mut problems = Vec::new();
    if !input.contains_key("command") {
        problems.push("must have required property 'command'".to_owned());
    }
    for key in input.keys().filter(|key| SHELL_ARGUMENTS.iter().all(|(known, _)| known != key)) {
        problems.push(format!("must NOT have additional property '{key}'"));
    }
    for (key, kind) in SHELL_ARGUMENTS {
        let Some(value) = input.get(key) else { continue };
        let has_kind = match kind {
            "string" => value.is_string(),
            "boolean" => value.is_boolean(),
            _ => files::whole_number(value).is_some(),
        };
        if !has_kind {
            problems.push(format!("/{key} must be {kind}"));
        } else if key == "command" && value == "" {
            problems.push("/command must NOT have fewer than 1 characters".to_owned());
        }
    }
    if problems.is_empty() {
        return None;
    }
    Some(format!(
        "Invalid args for tool \"Bash\": {}\n\nReceived arguments:\n{:#}\n\nUpdate the arguments and call the tool again.",
        problems.join("; "),
        Value::Object(input.clone()),
    ))
}
