//! How Codex reads a hook's output. JSON is checked strictly, plain text must not start with `[`, and long text is
//! shortened.

use super::hook_files::EVENTS;
use crate::host::common::files::require;
use crate::host::common::reply::Reply;
use crate::host::{Effect, Outcome, Turn};
use crate::model::{Ending, Event, Hook, Output};

pub(crate) const DENIED: &str = "Command blocked by PreToolUse hook: ";
const DEFAULT_LIMIT_TOKENS: u64 = 2500;
const BYTES_PER_TOKEN: usize = 4;
const TOOL_RESULT_BYTES: usize = 12_000;

pub(super) fn read(hook: &Hook, output: &Output, turn: &Turn) -> Outcome {
    let mut outcome = read_without_limit(hook.event, output);
    if hook.denies_on_error && has_failed(output, &outcome) {
        // Only the fact of the block is known, and not the host's words for it.
        let effect = if hook.event == Event::Start { Effect::EndTurn } else { Effect::Block("the hook failed".into()) };
        return Outcome { effect, ..outcome };
    }
    let own_limit = if hook.event == Event::Stop { None } else { hook.context_limit };
    let limit_tokens = own_limit.unwrap_or(DEFAULT_LIMIT_TOKENS);
    let limit = (limit_tokens as usize).saturating_mul(BYTES_PER_TOKEN);
    let cut_to = |bytes: usize| Some(format!("the host cuts the text to {bytes} bytes"));
    match (&mut outcome.effect, hook.event) {
        (Effect::Context(text), _) | (Effect::Block(text), Event::Stop) if limit > 0 && text.len() > limit => {
            *text = truncated(text, limit, turn);
            outcome.misread = cut_to(limit);
        }
        (Effect::Block(reason), Event::Tool) if DENIED.len() + reason.len() > TOOL_RESULT_BYTES => {
            outcome.framed = Some(without_middle(&format!("{DENIED}{reason}"), TOOL_RESULT_BYTES));
            outcome.misread = cut_to(TOOL_RESULT_BYTES);
        }
        _ => {}
    }
    outcome
}

/// Drops the blocks that do not count. Only the first denial of a tool does, and no Stop hook continues the turn if
/// another one says `"continue": false`.
pub(super) fn drop_overruled_blocks(event: Event, runs: &mut [(&Output, Outcome)]) {
    let halts = |(output, _): &(&Output, Outcome)| {
        let reply = Reply::parse_strictly(&output.stdout).and_then(|reply| validated(&reply, event).ok());
        output.ending == Ending::Exit(0) && reply.is_some_and(|reply| reply.halts())
    };
    let kept = match event {
        Event::Tool => 1,
        Event::Stop if runs.iter().any(halts) => 0,
        _ => return,
    };
    for (_, outcome) in runs.iter_mut().filter(|(_, outcome)| matches!(outcome.effect, Effect::Block(_))).skip(kept) {
        outcome.effect = Effect::Nothing;
    }
}

/// Whether the hook has failed, in the sense of `"onFailure": "block"`.
fn has_failed(output: &Output, outcome: &Outcome) -> bool {
    outcome.effect == Effect::Nothing && (output.ending != Ending::Exit(0) || outcome.misread.is_some())
}

fn read_without_limit(event: Event, output: &Output) -> Outcome {
    let printed = output.stdout.trim();
    let error_output = output.stderr.trim();
    match output.ending {
        Ending::Exit(0) if !printed.is_empty() => {}
        Ending::Exit(2) if event != Event::Start && !error_output.is_empty() => return Outcome::block(error_output),
        _ => return Outcome::NOTHING,
    }
    match Reply::parse_strictly(printed) {
        Some(reply) => validated(&reply, event).map_or_else(Outcome::ignored, |reply| interpret(&reply, event)),
        None if printed.starts_with(['{', '[']) => {
            Outcome::ignored("it starts with `{` or `[` but is not a JSON object")
        }
        None if event == Event::Stop => Outcome::ignored("Stop output must be JSON"),
        None if event == Event::Tool => Outcome::NOTHING,
        None => Outcome::context(printed),
    }
}

fn validated(reply: &Reply, event: Event) -> Result<Reply, String> {
    let decision_keys = ["hookSpecificOutput", "decision", "reason"];
    match event {
        Event::Start => reply.check_keys(&decision_keys[..1], &["additionalContext"]),
        Event::Prompt => reply.check_keys(&decision_keys, &["additionalContext"]),
        Event::Tool => reply.check_keys(
            &decision_keys,
            &["additionalContext", "permissionDecision", "permissionDecisionReason", "updatedInput"],
        ),
        _ => reply.check_keys(&decision_keys[1..], &[]),
    }?;
    let reply = reply.without_nulls();
    reply.check_types(if event == Event::Tool { &["block", "approve"] } else { &["block"] })?;
    reply.check_event_name(None)?;
    if let Some(name) = reply.specific_text("hookEventName") {
        require(EVENTS.contains(&name), || format!("the host has no event `{name}`"))?;
    }
    if event == Event::Tool
        && let Some(what) = unsupported_on_tool(&reply)
    {
        return Err(format!("{what} is not supported on this event"));
    }
    require(reply.halts() || block_reason(&reply) != Some(""), || "a block or a deny needs a reason".to_owned())?;
    Ok(reply)
}

fn has_specific(reply: &Reply, key: &str) -> bool {
    reply.specific().is_some_and(|specific| specific.contains_key(key))
}

/// Whether `hookSpecificOutput` decides about the tool. The top-level `decision` and `reason` then do not count.
fn decides_specifically(reply: &Reply) -> bool {
    ["permissionDecision", "permissionDecisionReason", "updatedInput"].iter().any(|key| has_specific(reply, key))
}

/// Returns the trimmed reason if the reply blocks or denies. It is empty if the reply gives none.
fn block_reason(reply: &Reply) -> Option<&str> {
    let (blocks, reason) = if decides_specifically(reply) {
        (reply.denies(), reply.denial_reason())
    } else {
        (reply.blocks(), reply.text("reason"))
    };
    if blocks { Some(reason.unwrap_or_default().trim()) } else { None }
}

/// Names the first part of the reply that Codex does not support on PreToolUse.
fn unsupported_on_tool(reply: &Reply) -> Option<&'static str> {
    let rewrites = has_specific(reply, "updatedInput");
    let allows = reply.specific_text("permissionDecision") == Some("allow");
    let is_specific = decides_specifically(reply);
    let features = [
        (reply.halts(), "`continue: false`"),
        (reply.0.contains_key("stopReason"), "`stopReason`"),
        (reply.flag("suppressOutput") == Some(true), "`suppressOutput`"),
        (allows && !rewrites, "`permissionDecision: \"allow\"` without `updatedInput`"),
        (rewrites && !allows, "`updatedInput` without `permissionDecision: \"allow\"`"),
        (is_specific && !allows && !reply.denies(), "a `permissionDecision` that is neither `allow` nor `deny`"),
        (!is_specific && reply.decision() == Some("approve"), "`decision: \"approve\"`"),
        (!is_specific && reply.has_stray_reason(), "`reason` without `decision`"),
    ];
    features.into_iter().find(|(found, _)| *found).map(|(_, what)| what)
}

fn interpret(reply: &Reply, event: Event) -> Outcome {
    if reply.halts() {
        return if event == Event::Stop { Outcome::NOTHING } else { Effect::EndTurn.into() };
    }
    let beside = if event == Event::Tool { reply.context().map(str::to_owned) } else { None };
    match block_reason(reply) {
        Some(reason) => Outcome { beside, ..Outcome::block(reason) },
        None => Outcome::context(reply.context().unwrap_or_default()),
    }
}

fn tokens(bytes: usize) -> usize {
    bytes.div_ceil(BYTES_PER_TOKEN)
}

/// Returns the start and the end of `text`, with the path of a full copy. That path counts towards the limit.
fn truncated(text: &str, limit: usize, turn: &Turn) -> String {
    let copy = turn.installed.tmp.join(format!("hook_outputs/{0}/{0}.txt", turn.session_id));
    let footer = format!("\n\nFull hook output saved to: {}", copy.display());
    format!(
        "Warning: truncated output (original token count: {})\nTotal output lines: {}\n\n{}{footer}",
        tokens(text.len()),
        text.lines().count(),
        without_middle(text, limit.saturating_sub(tokens(footer.len()) * BYTES_PER_TOKEN)),
    )
}

fn without_middle(text: &str, kept_bytes: usize) -> String {
    let half = kept_bytes / 2;
    let head = &text[..text.floor_char_boundary(half)];
    let tail = &text[text.ceil_char_boundary(text.len() - half)..];
    format!("{head}…{} tokens truncated…{tail}", tokens(text.len() - 2 * half))
}
