//! MiniMax Code's hooks. They get a filtered environment, their JSON is checked strictly, and their process group is
//! killed even after a normal exit.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::load::{CLAUDE_MANIFEST, CODEX_MANIFEST, MiniMax};
use crate::host::common::files::require;
use crate::host::common::reply::{Reply, first_non_blank, js_trim};
use crate::host::common::{launch, matcher, payload, wrapper};
use crate::host::{Behaviour, Effect, EventData, HookHost, Launch, Outcome, StartTime, Turn, Unknowns};
use crate::model::{Ending, Event, Hook, Output, Seen, Source};
use crate::text::js_json;

const INHERITED: &[&str] = &[
    "PATH",
    "HOME",
    "LANG",
    "TERM",
    "SHELL",
    "USER",
    "TMPDIR",
    "TEMP",
    "TMP",
    "PATHEXT",
    "SystemRoot",
    "ComSpec",
    "USERPROFILE",
    "HOMEDRIVE",
    "HOMEPATH",
    "APPDATA",
    "LOCALAPPDATA",
];
pub(crate) const OPENING: &str = "<plugin-hook-context>\n";
pub(crate) const CLOSING: &str = "\n</plugin-hook-context>";
const MAX_OUTPUT_BYTES: usize = 65_536;
const MAX_JOINED_CONTEXT: usize = 65_536;

impl HookHost for MiniMax {
    fn behaviour(&self, _: &Unknowns) -> Behaviour {
        Behaviour {
            payload_limit: 1 << 20,
            kills_group_after_exit: true,
            start: StartTime::BeforeFirstPrompt,
            continuations: Some(8),
            stop_after_ended_turn: true,
            ..Behaviour::default()
        }
    }

    fn session_id(&self, uuid: &str) -> String {
        format!("mvs_{}", uuid.replace('-', ""))
    }

    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool {
        matcher::names_or_regex(hook.matcher.as_deref(), event_data.subject(), &['|', ','])
    }

    fn shell_tool(&self) -> &'static str {
        "bash"
    }

    fn launch(&self, hook: &Hook, turn: &Turn, _: &Unknowns) -> Launch {
        let installed = &turn.installed;
        let mut env = installed.env.clone();
        env.retain(|name, _| INHERITED.contains(&name.as_str()));
        prepend_host_bin(&mut env, &installed.home);
        env.extend(launch::prefixed(&["", "MINIMAX_", "CLAUDE_", "CODEX_"], &[("PLUGIN_ROOT", installed.root_text())]));
        env.extend(launch::prefixed(&["", "CLAUDE_"], &[("PLUGIN_DATA", installed.data_text())]));
        env.extend(launch::prefixed(&["MINIMAX_", "CLAUDE_", "CODEX_"], &[("PROJECT_DIR", installed.project_text())]));
        let argv = vec!["/bin/sh".into(), "-c".into(), launch::substitute(&hook.command, &env)];
        Launch { argv, cwd: installed.project.clone(), env }
    }

    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value {
        let specific = match event_data {
            EventData::Start { source } => json!({"source": source}),
            EventData::Prompt { parts, .. } => json!({"prompt": parts.join("\n\n")}),
            EventData::Tool { name, input, id } => json!({"tool_name": name, "tool_input": input, "tool_use_id": id}),
            EventData::Stop { active, reply } => json!({"stop_hook_active": active, "last_assistant_message": reply}),
        };
        let event = event_data.event();
        let layout = turn.installed.plugin.manifest.as_str();
        let is_claude_layout = layout == CLAUDE_MANIFEST;
        let is_start = event == Event::Start;
        let common = json!({
            "hook_event_name": event,
            "session_id": turn.session_id,
            "prompt_id": is_claude_layout.then_some(&turn.id),
            "turn_id": (!is_claude_layout && !is_start).then_some(&turn.id),
            "transcript_path": transcript_path(turn),
            "cwd": turn.installed.project,
            "model": (!is_claude_layout || is_start).then_some("mock"),
            "permission_mode": (!is_claude_layout || !is_start).then_some(if layout == CODEX_MANIFEST { "default" } else { "auto" }),
            "effort": (is_claude_layout && event == Event::Stop).then_some(json!({"level": "medium"})),
        });
        payload::join([specific, common])
    }

    fn history(&self, _: &EventData, turn: &Turn) -> Vec<(PathBuf, String)> {
        vec![(transcript_path(turn), String::new())]
    }

    fn read(&self, hook: &Hook, output: &Output, turn: &Turn, unknowns: &Unknowns) -> Outcome {
        let Ending::Exit(code) = output.ending else { return Outcome::NOTHING };
        if output.stdout.len().max(output.stderr.len()) > MAX_OUTPUT_BYTES {
            return Outcome::ignored("it is over 65,536 bytes");
        }
        let printed = js_trim(&output.stdout);
        let layout = turn.installed.plugin.manifest.as_str();
        // The host removes unpaired UTF-16 surrogates from its request to the model.
        let reply = if printed.starts_with('{') { Reply::parse(&js_json::replace_halves(printed, "")) } else { None };
        if code == 2
            && hook.event != Event::Start
            && !reply.as_ref().is_some_and(|reply| gives_reason(reply, hook.event))
        {
            return Outcome::block(first_non_blank(&[&output.stderr, "Plugin Hook blocked this operation."]));
        }
        let is_other_layout = [CLAUDE_MANIFEST, CODEX_MANIFEST].contains(&layout);
        let outcome = match reply {
            Some(reply) => match validate(&reply, hook.event) {
                Err(why)
                    if !is_other_layout
                        || reply.check_event_name(Some(hook.event)).is_err()
                        || unknowns
                            .assumes_worst("which output keys MiniMax allows in the Claude and Codex layouts") =>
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

    fn combine(&self, runs: &mut [(&Output, Outcome)]) {
        let mut remaining = MAX_JOINED_CONTEXT;
        for (_, outcome) in &mut *runs {
            let Effect::Context(text) = &outcome.effect else { continue };
            let length = text.encode_utf16().count();
            *outcome = std::mem::take(outcome).cut_at(remaining);
            remaining = remaining.saturating_sub(length + "\n".len());
        }
        wrapper::share(runs, OPENING, CLOSING);
        // The model gets the reasons of several hooks as one message.
        let mut reasons = runs.iter_mut().filter_map(|(_, outcome)| match &mut outcome.effect {
            Effect::Block(reason) => Some(reason),
            _ => None,
        });
        if let Some(first) = reasons.next() {
            for reason in reasons {
                first.push('\n');
                first.push_str(reason);
            }
        }
    }

    fn frame(&self, source: Source, text: &str, _: &Hook, _: &Turn) -> String {
        match source {
            Source::Reminder => text.to_owned(),
            _ => format!("{OPENING}{text}{CLOSING}"),
        }
    }

    fn share_wrapper(&self, texts: &mut [Seen]) {
        let joined = texts.iter().map(|seen| seen.text.as_str()).collect::<Vec<_>>().join("\n");
        for seen in texts {
            seen.framed = format!("{OPENING}{joined}{CLOSING}");
        }
    }

    fn advice(&self, event: Event) -> &'static str {
        match event {
            Event::Start | Event::Prompt => {
                "MiniMax takes plain text, or `hookSpecificOutput` with `hookEventName` and `additionalContext` and no unknown key; hooks get a filtered environment"
            }
            Event::Tool | Event::Stop | Event::End => {
                "MiniMax acts on `{\"decision\": \"block\", \"reason\": ...}` with no other key"
            }
        }
    }
}

/// Puts the folder of MiniMax's own programs at the start of PATH.
pub(super) fn prepend_host_bin(env: &mut launch::Variables, home: &Path) {
    env.entry("PATH".into()).and_modify(|path| *path = format!("{}/.minimax/bin:{path}", home.display()));
}

fn transcript_path(turn: &Turn) -> PathBuf {
    let format_name = if turn.installed.plugin.manifest == CODEX_MANIFEST { "codex" } else { "compatible" };
    let name = turn.session_id.trim_start_matches("mvs_");
    turn.installed.tmp.join(format!("minimax-plugin-hooks/transcripts/{name}.{format_name}.jsonl"))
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
