//! What Codex makes of a hook's output: strict JSON, text that must not start with `[`, and a small limit.

use crate::host::common::files::require;
use crate::host::common::reply::Reply;
use crate::host::{Effect, Outcome, Turn};
use crate::model::{Ending, Event, Hook, Output};

pub(crate) const DENIED: &str = "Command blocked by PreToolUse hook: ";
const DEFAULT_LIMIT_TOKENS: u64 = 2500;
const BYTES_PER_TOKEN: usize = 4;
const TOOL_RESULT_BYTES: usize = 12_000;

pub(super) fn read(hook: &Hook, output: &Output, turn: &Turn) -> Outcome {
    let mut outcome = whole(hook.event, output);
    let limit_tokens = hook.context_limit.filter(|_| hook.event != Event::Stop).unwrap_or(DEFAULT_LIMIT_TOKENS);
    let limit = (limit_tokens as usize).saturating_mul(BYTES_PER_TOKEN);
    let cut_to = |bytes: usize| Some(format!("the host cuts the text to {bytes} bytes"));
    match (&mut outcome.effect, hook.event) {
        (Effect::Context(text), _) | (Effect::Block(text), Event::Stop) if limit > 0 && text.len() > limit => {
            (*text, outcome.misread) = (spilled(text, limit, turn), cut_to(limit));
        }
        (Effect::Block(reason), Event::Tool) if DENIED.len() + reason.len() > TOOL_RESULT_BYTES => {
            outcome.framed = Some(without_middle(&format!("{DENIED}{reason}"), TOOL_RESULT_BYTES));
            outcome.misread = cut_to(TOOL_RESULT_BYTES);
        }
        _ => {}
    }
    outcome
}

fn whole(event: Event, output: &Output) -> Outcome {
    let (printed, complaint) = (output.stdout.trim(), output.stderr.trim());
    match output.ending {
        Ending::Exit(0) if !printed.is_empty() => {}
        Ending::Exit(2) if event != Event::Start && !complaint.is_empty() => return Outcome::block(complaint),
        _ => return Outcome::NOTHING,
    }
    match Reply::parse_strictly(printed) {
        Some(reply) => validated(&reply, event).map_or_else(Outcome::void, |reply| interpret(&reply, event)),
        None if printed.starts_with(['{', '[']) => Outcome::void("it starts with `{` or `[` but is not a JSON object"),
        None if event == Event::Stop => Outcome::void("Stop output must be JSON"),
        None if event == Event::Tool => Outcome::NOTHING,
        None => Outcome::context(printed),
    }
}

fn validated(reply: &Reply, event: Event) -> Result<Reply, String> {
    let deciding = ["hookSpecificOutput", "decision", "reason"];
    match event {
        Event::Start => reply.check_keys(&deciding[..1], &["additionalContext"]),
        Event::Prompt => reply.check_keys(&deciding, &["additionalContext"]),
        Event::Tool => reply.check_keys(
            &deciding,
            &["additionalContext", "permissionDecision", "permissionDecisionReason", "updatedInput"],
        ),
        Event::Stop | Event::End => reply.check_keys(&deciding[1..], &[]),
    }?;
    let reply = reply.without_nulls();
    reply.check_types(&["block"])?;
    if let Some(what) = unsupported_on_tool(&reply).filter(|_| event == Event::Tool) {
        return Err(format!("{what} is not supported on this event"));
    }
    let reasoned = if reply.denies() {
        reply.denial_reason().is_some()
    } else {
        !reply.blocks() || reply.text("reason").is_some()
    };
    reply.check_event_name(None)?;
    require(reasoned, || "a block or a deny needs a reason".to_owned())?;
    Ok(reply)
}

fn unsupported_on_tool(reply: &Reply) -> Option<&'static str> {
    let rewrites = reply.specific().is_some_and(|specific| specific.contains_key("updatedInput"));
    let permission = reply.specific_text("permissionDecision");
    let all = [
        (reply.halts(), "`continue: false`"),
        (reply.0.contains_key("stopReason"), "`stopReason`"),
        (reply.flag("suppressOutput") == Some(true), "`suppressOutput`"),
        (permission == Some("ask"), "`permissionDecision: \"ask\"`"),
        (permission == Some("allow") && !rewrites, "`permissionDecision: \"allow\"` without `updatedInput`"),
        (permission.is_none() && reply.has_stray_reason(), "`reason` without `decision`"),
    ];
    all.into_iter().find(|(found, _)| *found).map(|(_, what)| what)
}

fn interpret(reply: &Reply, event: Event) -> Outcome {
    let beside = reply.context().filter(|_| event == Event::Tool).map(str::to_owned);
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

/// The head and the tail. The path of a full copy takes its room from them.
fn spilled(text: &str, limit: usize, turn: &Turn) -> String {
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
    let (head, tail) = (&text[..text.floor_char_boundary(half)], &text[text.ceil_char_boundary(text.len() - half)..]);
    format!("{head}…{} tokens truncated…{tail}", tokens(text.len() - 2 * half))
}
