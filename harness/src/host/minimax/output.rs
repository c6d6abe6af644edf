//! How MiniMax Code reads a hook's output. JSON is checked strictly, and the rules depend on the plugin's layout.

use serde_json::Value;

use super::decision::{Decision, MAX_JOINED, Permission, joined};
use super::layout::Layout;
use super::shortening::shortened;
use crate::host::common::files::{self, Object, require};
use crate::host::common::reply::{Reply, js_trim};
use crate::host::{Effect, Outcome, Turn};
use crate::model::{Ending, Event, Hook, Output};
use crate::text::js_json;

const MAX_OUTPUT_BYTES: usize = 65_536;
const TOOL_KEYS: [&str; 3] = ["permissionDecision", "permissionDecisionReason", "updatedInput"];

pub(super) fn read(hook: &Hook, output: &Output, turn: &Turn) -> Outcome {
    match decide(hook, output, turn) {
        Ok((decision, misread)) => Outcome { misread, ..decision.outcome(hook.event, turn.tool.as_deref()) },
        Err(why) => Outcome::ignored(why),
    }
}

/// Replaces the outcomes of an event's hooks with the host's one decision for all of them.
pub(super) fn combine(hooks: &[Hook], runs: &mut [(&Output, Outcome)], turn: &Turn) {
    let Some(event) = hooks.first().map(|hook| hook.event) else { return };
    let decided = hooks.iter().zip(&*runs).filter_map(|(hook, (output, _))| decide(hook, output, turn).ok());
    let decisions: Vec<_> = decided.map(|(decision, _)| decision).collect();
    let all = Decision::of_all(&decisions, Layout::of(&turn.installed.plugin)).outcome(event, turn.tool.as_deref());
    let mut remaining = MAX_JOINED;
    for (_, outcome) in runs {
        match (&outcome.effect, &all.effect) {
            (Effect::Nothing, _) => continue,
            (Effect::Context(text), Effect::Context(_)) => {
                let length = text.encode_utf16().count();
                *outcome = std::mem::take(outcome).cut_at(remaining);
                remaining = remaining.saturating_sub(length + "\n".len());
            }
            (_, Effect::Context(_)) => outcome.effect = Effect::Nothing,
            _ => outcome.effect = all.effect.clone(),
        }
        outcome.framed.clone_from(&all.framed);
    }
}

/// Returns one hook's decision, with a note if the host has shortened a text. The error says why the host ignores the
/// output.
fn decide(hook: &Hook, output: &Output, turn: &Turn) -> Result<(Decision, Option<String>), String> {
    let code = match output.ending {
        Ending::Exit(code) => code,
        Ending::Signal(_) => 1,
        _ => return Ok((Decision::default(), None)),
    };
    require(output.stdout.len().max(output.stderr.len()) <= MAX_OUTPUT_BYTES, || "it is over 65,536 bytes".to_owned())?;
    let mut decision = decide_after_exit(hook.event, code, output, turn)?;
    let mut misread = None;
    let texts = [
        (&mut decision.reason, "reason"),
        (&mut decision.context, "additional-context"),
        (&mut decision.reminder, "continue-prompt"),
    ];
    for (text, kind) in texts {
        if let Some(short) = text.as_ref().and_then(|text| shortened(text, kind, hook, turn)) {
            *text = Some(short);
            misread = Some("the host cuts the middle out of a text of this length".to_owned());
        }
    }
    Ok((decision, misread))
}

fn decide_after_exit(event: Event, code: i32, output: &Output, turn: &Turn) -> Result<Decision, String> {
    let layout = Layout::of(&turn.installed.plugin);
    let printed = if layout == Layout::Codex && code != 0 { "" } else { js_trim(&output.stdout) };
    let objection = if code == 2 { objection(event, js_trim(&output.stderr), layout) } else { None };
    // The host removes unpaired UTF-16 surrogates from its request to the model.
    let Some(reply) = Reply::parse(&js_json::replace_halves(printed, "")) else {
        if let Some(objection) = objection {
            return Ok(objection);
        }
        let must_be_json = match layout {
            Layout::Own => printed.starts_with('{'),
            Layout::Claude => false,
            Layout::Codex => printed.starts_with(['{', '[']),
        };
        require(!must_be_json, || format!("it starts with `{}` but is not JSON, or not an object", &printed[..1]))?;
        let context = if code == 0 && event.opens_turn() { Some(printed.to_owned()) } else { None };
        return Ok(Decision { context, ..Decision::default() });
    };
    match (interpret(&reply, event, layout, turn.tool.as_deref()), objection) {
        (Ok(decision), Some(objection)) if !reply.blocks() && !decision.halts => Ok(decision.then(&objection)),
        (Err(_), Some(objection)) => Ok(objection),
        (interpreted, _) => interpreted,
    }
}

/// Returns the decision that exit code 2 stands for.
fn objection(event: Event, stderr: &str, layout: Layout) -> Option<Decision> {
    if event == Event::Start || (layout == Layout::Codex && stderr.is_empty()) {
        return None;
    }
    let text = Some(if stderr.is_empty() { "Plugin Hook blocked this operation." } else { stderr }.to_owned());
    if event == Event::Stop {
        return Some(Decision { reminder: text, ..Decision::default() });
    }
    Some(Decision { denies: true, reason: text, ..Decision::default() })
}

fn interpret(reply: &Reply, event: Event, layout: Layout, tool: Option<&str>) -> Result<Decision, String> {
    check_top_level(reply, event, layout)?;
    if reply.halts() && !(layout == Layout::Claude && event == Event::Start) {
        return Ok(Decision { halts: true, ..Decision::default() });
    }
    let specific = reply.specific().cloned().unwrap_or_default();
    files::check_field(&specific, "additionalContext", Value::is_string, "a string")?;
    let context = reply.context().map(str::to_owned);
    let reason = optional_text(&reply.0, "reason")?;
    if event == Event::Tool {
        if TOOL_KEYS.iter().any(|key| specific.contains_key(*key)) {
            return interpret_permission(&specific, context, layout, tool);
        }
        if reply.decision() == Some("approve") && reason.is_none() && layout != Layout::Codex {
            return Ok(Decision::default());
        }
    }
    // On a tool event, the host does not look for unknown keys beside a `decision`.
    if event != Event::Tool || !reply.blocks() {
        files::allow_only_keys(&specific, &specific_keys(event, layout))?;
    }
    match (reply.0.get("decision"), reason) {
        (Some(decision), _) if decision != "block" => Err(format!("{decision} is not a valid `decision` here")),
        (Some(_), None) => Err("it blocks without a `reason`".to_owned()),
        (None, Some(_)) => Err("it has a `reason` but blocks nothing".to_owned()),
        (_, reason) if event == Event::Stop => {
            Ok(Decision { reminder: joined(reason.as_deref(), context.as_deref()), ..Decision::default() })
        }
        (_, reason) => Ok(Decision { denies: reason.is_some(), reason, context, ..Decision::default() }),
    }
}

fn check_top_level(reply: &Reply, event: Event, layout: Layout) -> Result<(), String> {
    let mut keys = vec!["continue", "stopReason", "suppressOutput", "systemMessage"];
    if layout == Layout::Claude {
        keys.push("terminalSequence");
    }
    if event != Event::Start {
        keys.extend(["decision", "reason"]);
    }
    if event != Event::Stop || layout != Layout::Codex {
        keys.push("hookSpecificOutput");
    }
    files::allow_only_keys(&reply.0, &keys).map_err(|why| format!("{why} on this event"))?;
    for key in ["continue", "suppressOutput"] {
        files::check_field(&reply.0, key, Value::is_boolean, "`true` or `false`")?;
    }
    for key in ["stopReason", "systemMessage"] {
        files::check_field(&reply.0, key, Value::is_string, "a string")?;
    }
    files::check_field(&reply.0, "hookSpecificOutput", Value::is_object, "an object")?;
    let controls_turn =
        reply.halts() || reply.0.contains_key("stopReason") || reply.flag("suppressOutput") == Some(true);
    require(!(controls_turn && layout == Layout::Codex && event == Event::Tool), || {
        "a tool hook in the Codex layout cannot use `continue`, `stopReason` or `suppressOutput`".to_owned()
    })?;
    reply.check_event_name(Some(event))
}

/// Returns the keys that `hookSpecificOutput` may have, apart from those about a tool's permission.
fn specific_keys(event: Event, layout: Layout) -> Vec<&'static str> {
    let extra: &[&str] = match (layout, event) {
        (Layout::Claude, Event::Start) => &["initialUserMessage", "sessionTitle", "watchPaths", "reloadSkills"],
        (Layout::Claude, Event::Prompt) => &["sessionTitle", "suppressOriginalPrompt"],
        _ => &[],
    };
    [&["hookEventName", "additionalContext"], extra].concat()
}

/// Interprets a tool hook's `hookSpecificOutput` that has one of [`TOOL_KEYS`]. A `decision` beside it is ignored.
fn interpret_permission(
    specific: &Object,
    context: Option<String>,
    layout: Layout,
    tool: Option<&str>,
) -> Result<Decision, String> {
    files::allow_only_keys(specific, &[&specific_keys(Event::Tool, layout)[..], &TOOL_KEYS].concat())?;
    let known: &[&str] = if layout == Layout::Codex { &["allow", "deny"] } else { &["allow", "deny", "ask", "defer"] };
    let permission = specific.get("permissionDecision").map(|value| value.as_str().unwrap_or_default());
    require(permission.is_none_or(|name| known.contains(&name)), || {
        format!("`permissionDecision` must be one of {}", files::quoted_list(known))
    })?;
    let reason = optional_text(specific, "permissionDecisionReason")?;
    require(permission.is_some() || reason.is_none(), || "it has a reason but no `permissionDecision`".to_owned())?;
    files::check_field(specific, "updatedInput", Value::is_object, "an object")?;
    let updated_input = specific.get("updatedInput").cloned();
    if let Some(Value::Object(input)) = &updated_input
        && tool == Some("bash")
    {
        check_shell_input(input, layout)?;
    }
    if layout == Layout::Codex {
        require((permission == Some("allow")) == updated_input.is_some(), || {
            "in the Codex layout, `allow` and `updatedInput` work only together".to_owned()
        })?;
        require(permission != Some("deny") || reason.is_some(), || "it denies without a reason".to_owned())?;
    }
    let neutral = Decision { reason, context, ..Decision::default() };
    Ok(match permission {
        Some("defer") => Decision { permission: Some(Permission::Defer), ..Decision::default() },
        Some("deny") => Decision { denies: true, permission: Some(Permission::Deny), ..neutral },
        _ => Decision { updated_input, ..neutral },
    })
}

/// Checks a new input for the shell, which the host must translate from the format of Claude or Codex.
fn check_shell_input(input: &Object, layout: Layout) -> Result<(), String> {
    let keys: &[&str] = match layout {
        Layout::Own => return Ok(()),
        Layout::Claude => &["command", "timeout", "run_in_background"],
        Layout::Codex => &["command"],
    };
    files::allow_only_keys(input, keys)?;
    files::check_field(input, "timeout", Value::is_number, "a number")?;
    files::check_field(input, "run_in_background", Value::is_boolean, "`true` or `false`")?;
    require(files::string(input, "command").is_some(), || "`updatedInput` has no `command`".to_owned())
}

/// Reads an optional text, which must not be blank, and trims it.
fn optional_text(object: &Object, key: &str) -> Result<Option<String>, String> {
    match object.get(key).map(|value| js_trim(value.as_str().unwrap_or_default())) {
        Some("") => Err(format!("`{key}` must be a non-empty string")),
        text => Ok(text.map(str::to_owned)),
    }
}
