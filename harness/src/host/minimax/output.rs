//! How MiniMax Code reads a hook's output. JSON is checked strictly, and the limits depend on the plugin's layout.

use super::load::{CLAUDE_MANIFEST, CODEX_MANIFEST};
use crate::host::common::files::require;
use crate::host::common::reply::{Reply, first_non_blank, js_trim};
use crate::host::{Effect, Outcome, Turn, Unknowns};
use crate::model::{Ending, Event, Hook, Output};
use crate::text::js_json;

const MAX_OUTPUT_BYTES: usize = 65_536;

pub(super) fn read(hook: &Hook, output: &Output, turn: &Turn, unknowns: &Unknowns) -> Outcome {
    let Ending::Exit(code) = output.ending else { return Outcome::NOTHING };
    if output.stdout.len().max(output.stderr.len()) > MAX_OUTPUT_BYTES {
        return Outcome::ignored("it is over 65,536 bytes");
    }
    let printed = js_trim(&output.stdout);
    let layout = turn.installed.plugin.manifest.as_str();
    // The host removes unpaired UTF-16 surrogates from its request to the model.
    let reply = if printed.starts_with('{') { Reply::parse(&js_json::replace_halves(printed, "")) } else { None };
    if code == 2 && hook.event != Event::Start && !reply.as_ref().is_some_and(|reply| gives_reason(reply, hook.event)) {
        return Outcome::block(first_non_blank(&[&output.stderr, "Plugin Hook blocked this operation."]));
    }
    let is_other_layout = [CLAUDE_MANIFEST, CODEX_MANIFEST].contains(&layout);
    let outcome = match reply {
        Some(reply) => match validate(&reply, hook.event) {
            Err(why)
                if !is_other_layout
                    || reply.check_event_name(Some(hook.event)).is_err()
                    || unknowns.assumes_worst("which output keys MiniMax allows in the Claude and Codex layouts") =>
            {
                Outcome::ignored(why)
            }
            _ => interpret(&reply, hook.event),
        },
        None if printed.starts_with('{') && layout != CLAUDE_MANIFEST => {
            Outcome::ignored("it starts with `{` but is not JSON")
        }
        None if code == 0 && hook.event.opens_turn() => Outcome::context(printed),
        None => Outcome::NOTHING,
    };
    if layout == CLAUDE_MANIFEST { outcome.cut_at(10_000) } else { outcome }
}

fn validate(reply: &Reply, event: Event) -> Result<(), String> {
    let decision_keys = ["hookSpecificOutput", "decision", "reason"];
    match event {
        Event::Start => reply.check_keys(&decision_keys[..1], &["additionalContext"]),
        Event::Tool => reply.check_keys(
            &decision_keys,
            &["additionalContext", "permissionDecision", "permissionDecisionReason", "updatedInput"],
        ),
        Event::Prompt | Event::Stop | Event::End => reply.check_keys(&decision_keys, &["additionalContext"]),
    }?;
    reply.check_types(if event == Event::Tool { &["block", "approve"] } else { &["block"] })?;
    let explains_permission = reply.specific_text("permissionDecision").is_some();
    require(explains_permission || !reply.has_stray_reason(), || "it has a `reason` but blocks nothing".to_owned())?;
    reply.check_event_name(Some(event))
}

/// Whether the reply is a valid block with a reason. MiniMax uses such a reply even after exit code 2.
fn gives_reason(reply: &Reply, event: Event) -> bool {
    reply.blocks() && reply.text("reason").is_some() && validate(reply, event).is_ok()
}

fn interpret(reply: &Reply, event: Event) -> Outcome {
    let reason = if reply.blocks() { reply.text("reason") } else { None };
    let with_context =
        |reason: &str| Outcome::block(reply.context().map_or(reason.to_owned(), |text| format!("{reason}\n{text}")));
    match (event, reason) {
        (Event::Stop, _) if reply.halts() => Outcome::NOTHING,
        _ if reply.halts() => Effect::EndTurn.into(),
        (Event::Tool, _) if reply.denies() => {
            with_context(reply.denial_reason().unwrap_or("Tool blocked by Plugin Hook."))
        }
        (Event::Prompt, Some(reason)) => Outcome::block(reason),
        (Event::Tool | Event::Stop, Some(reason)) => with_context(reason),
        (Event::Tool, None) if reply.decision() == Some("approve") => Outcome::NOTHING,
        (Event::Tool, None) => Outcome::context(js_trim(reply.context().unwrap_or_default())),
        (Event::Stop, None) => reply.context().map_or(Outcome::NOTHING, Outcome::block),
        _ => Outcome::context(reply.context().unwrap_or_default()),
    }
}
