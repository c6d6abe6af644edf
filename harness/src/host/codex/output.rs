//! How Codex reads a hook's output. JSON is checked strictly, plain text must not start with `[`, and long text is
//! shortened.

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
        Event::Stop | Event::End => reply.check_keys(&decision_keys[1..], &[]),
    }?;
    let reply = reply.without_nulls();
    reply.check_types(&["block"])?;
    if event == Event::Tool
        && let Some(what) = unsupported_on_tool(&reply)
    {
        return Err(format!("{what} is not supported on this event"));
    }
    let has_needed_reason = if reply.denies() {
        reply.denial_reason().is_some()
    } else {
        !reply.blocks() || reply.text("reason").is_some()
    };
    reply.check_event_name(None)?;
    require(has_needed_reason, || "a block or a deny needs a reason".to_owned())?;
    Ok(reply)
}

/// Names the first part of the reply that Codex does not support on PreToolUse.
fn unsupported_on_tool(reply: &Reply) -> Option<&'static str> {
    let rewrites = reply.specific().is_some_and(|specific| specific.contains_key("updatedInput"));
    let permission = reply.specific_text("permissionDecision");
    let features = [
        (reply.halts(), "`continue: false`"),
        (reply.0.contains_key("stopReason"), "`stopReason`"),
        (reply.flag("suppressOutput") == Some(true), "`suppressOutput`"),
        (permission == Some("ask"), "`permissionDecision: \"ask\"`"),
        (permission == Some("allow") && !rewrites, "`permissionDecision: \"allow\"` without `updatedInput`"),
        (permission.is_none() && reply.has_stray_reason(), "`reason` without `decision`"),
    ];
    features.into_iter().find(|(found, _)| *found).map(|(_, what)| what)
}

fn interpret(reply: &Reply, event: Event) -> Outcome {
    let beside = if event == Event::Tool { reply.context().map(str::to_owned) } else { None };
    match event {
        Event::Stop if reply.halts() => Outcome::NOTHING,
        _ if reply.halts() => Effect::EndTurn.into(),
        _ if reply.denies() => Outcome { beside, ..Outcome::block(reply.denial_reason().unwrap_or_default()) },
        _ if reply.blocks() => Outcome { beside, ..Outcome::block(reply.text("reason").unwrap_or_default()) },
        _ => Outcome::context(reply.context().unwrap_or_default()),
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
