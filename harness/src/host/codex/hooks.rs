//! Codex's hooks: strict JSON, text that must not start with `[`, and a small limit on context.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::load::Codex;
use crate::host::kit::files::require;
use crate::host::kit::reply::Reply;
use crate::host::kit::{launch, matcher, payload};
use crate::host::{Doubts, Effect, Event, Firing, Habits, Hook, HookHost, Launch, Outcome, StartTime, Turn};
use crate::transcript::{Ending, Output, Source};

const DEFAULT_CONTEXT_TOKENS: u64 = 2500;
const BYTES_PER_TOKEN: usize = 4;

impl HookHost for Codex {
    fn habits(&self, _: &Doubts) -> Habits {
        Habits {
            socket_stdio: false,
            start: StartTime::BeforeFirstPrompt,
            delivers_late: true,
            delivers_plain_late: true,
            gives_every_reason: true,
            ..Habits::default()
        }
    }

    fn selects(&self, hook: &Hook, firing: &Firing) -> bool {
        matcher::names_or_regex(hook.matcher.as_deref(), firing.subject(), &['|'])
    }

    fn launch(&self, hook: &Hook, turn: &Turn, _: &Doubts) -> Launch {
        let site = &turn.site;
        let variables =
            launch::prefixed(&["", "CLAUDE_"], &[("PLUGIN_ROOT", site.root_text()), ("PLUGIN_DATA", site.data_text())]);
        launch::in_shell("/bin/bash", launch::substitute(&hook.command, &variables), &site.project, site, variables)
    }

    fn payload(&self, firing: &Firing, turn: &Turn) -> Value {
        let common = json!({
            "session_id": turn.session_id, "turn_id": (firing.event() != Event::Start).then_some(&turn.id),
            "transcript_path": transcript_path(turn), "cwd": turn.site.project, "hook_event_name": firing.event(),
            "model": "mock", "permission_mode": "default",
        });
        let own = match firing {
            Firing::Start { source } => json!({"source": source}),
            Firing::Prompt { parts, .. } => json!({"prompt": parts.join("\n")}),
            Firing::Tool { name, input, id } => {
                json!({"tool_name": name, "tool_input": {"command": input["command"]}, "tool_use_id": id})
            }
            Firing::Stop { active, reply } => json!({"stop_hook_active": active, "last_assistant_message": reply}),
        };
        payload::join([common, own])
    }

    fn history(&self, _: &Firing, turn: &Turn) -> Vec<(PathBuf, String)> {
        let timestamp = format!("{:.3}", turn.session_began);
        let line = |ordinal: usize, kind: &str, payload: Value| json!({"timestamp": timestamp, "ordinal": ordinal, "type": kind, "payload": payload});
        let meta = line(
            0,
            "session_meta",
            json!({"session_id": turn.session_id, "id": turn.session_id, "cwd": turn.site.project}),
        );
        let message = |ordinal: usize, role: &str, text: &str| {
            let content = json!([{"type": payload::text_part_type(role), "text": text}]);
            line(ordinal, "response_item", json!({"type": "message", "role": role, "content": content}))
        };
        let surroundings =
            format!("<environment_context>\n  <cwd>{}</cwd>\n</environment_context>", turn.site.project_text());
        let mut lines = vec![meta, message(1, "user", &surroundings)];
        for said in turn.messages.chunk_by(|one, next| one.turn_id == next.turn_id) {
            let context = json!({"turn_id": said[0].turn_id, "cwd": turn.site.project, "model": "mock"});
            lines.push(line(lines.len(), "turn_context", context));
            said.iter().for_each(|said| lines.push(message(lines.len(), said.role, &said.text)));
        }
        vec![(transcript_path(turn), lines.iter().map(|line| format!("{line}\n")).collect())]
    }

    fn read(&self, hook: &Hook, output: &Output, turn: &Turn, _: &Doubts) -> Outcome {
        let (event, printed, complaint) = (hook.event, output.stdout.trim(), output.stderr.trim());
        match output.ending {
            Ending::Exit(0) if !printed.is_empty() => {}
            Ending::Exit(2) if event != Event::Start && !complaint.is_empty() => return Outcome::block(complaint),
            _ => return Outcome::NOTHING,
        }
        let outcome = match Reply::parse_strictly(printed) {
            Some(reply) => validated(&reply, event).map_or_else(Outcome::void, |reply| interpret(&reply, event)),
            None if printed.starts_with(['{', '[']) => {
                Outcome::void("it starts with `{` or `[` but is not a JSON object")
            }
            None if event == Event::Stop => Outcome::void("Stop output must be JSON"),
            None if event == Event::Tool => Outcome::NOTHING,
            None => Outcome::context(printed),
        };
        within_limit(outcome, hook.context_limit.unwrap_or(DEFAULT_CONTEXT_TOKENS) as usize, turn)
    }

    fn frame(&self, source: Source, text: &str, hook: &Hook, turn: &Turn) -> String {
        match source {
            Source::Reminder => {
                let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                let number = turn.site.plugin.hooks.iter().position(|declared| declared == hook).unwrap_or_default();
                format!(
                    "<hook_prompt hook_run_id=\"stop:{number}:{}\">{escaped}</hook_prompt>",
                    turn.site.root.join(&hook.file).display()
                )
            }
            _ => text.to_owned(),
        }
    }

    fn frame_denial(&self, reason: &str) -> String {
        format!("Command blocked by PreToolUse hook: {reason}")
    }

    fn advice(&self, event: Event) -> &'static str {
        match event {
            Event::Start | Event::Prompt => {
                "Codex takes plain text that does not start with `[` or `{`, or `hookSpecificOutput` with `hookEventName` and `additionalContext` and no unknown key"
            }
            Event::Tool | Event::Stop => {
                "Codex acts on `{\"decision\": \"block\", \"reason\": ...}` with no other key, from a hook that is not `async`"
            }
        }
    }
}

fn transcript_path(turn: &Turn) -> PathBuf {
    let name = turn.session_began.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S");
    turn.site.home.join(format!(".codex/sessions/{name}-{}.jsonl", turn.session_id))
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
        Event::Stop => reply.check_keys(&deciding[1..], &[]),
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

/// Over the limit, the host keeps the head and the tail. The path of a full copy takes its room from them.
fn within_limit(outcome: Outcome, limit_tokens: usize, turn: &Turn) -> Outcome {
    let limit = limit_tokens.saturating_mul(BYTES_PER_TOKEN);
    let tokens = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN);
    match &outcome.effect {
        Effect::Context(text) if limit > 0 && text.len() > limit => {
            let copy = turn.site.tmp.join(format!("hook_outputs/{0}/{0}.txt", turn.session_id));
            let footer = format!("\n\nFull hook output saved to: {}", copy.display());
            let half = limit_tokens.saturating_sub(tokens(footer.len())) * BYTES_PER_TOKEN / 2;
            let (head, tail) =
                (&text[..text.floor_char_boundary(half)], &text[text.ceil_char_boundary(text.len() - half)..]);
            let cut = format!(
                "Warning: truncated output (original token count: {})\nTotal output lines: {}\n\n\
                 {head}…{} tokens truncated…{tail}{footer}",
                tokens(text.len()),
                text.lines().count(),
                tokens(text.len() - 2 * half),
            );
            Outcome { misread: Some(format!("the host cuts the context to {limit} bytes")), ..Outcome::context(cut) }
        }
        _ => outcome,
    }
}
