//! ZCode's hooks. They run one after another, and their plain text output is ignored.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::load::ZCode;
use crate::host::common::reply::{Reply, first_non_blank};
use crate::host::common::{launch, matcher, payload};
use crate::host::{
    Behaviour, EventData, Finish, HookHost, Launch, Message, OnTimeout, OnWindows, Outcome, Turn, Unknowns,
    WindowsShell,
};
use crate::model::{Ending, Event, Hook, Output, Source};

const MAX_OUTPUT_BYTES: usize = 32_768;
const MAX_CONTEXT: usize = 24_000;
const SKILL_FOLDERS: [&str; 2] = ["${CLAUDE_SKILL_DIR}", "${ZCODE_SKILL_DIR}"];
const DEFAULT_REASON: &str = "Hook blocked execution";

impl HookHost for ZCode {
    fn behaviour(&self, _: &Unknowns) -> Behaviour {
        Behaviour {
            newline_after_payload: true,
            finish: Finish::ExitThenEndHolders,
            on_timeout: OnTimeout::TermThenKillGroup,
            one_hook_at_a_time: true,
            continuations: Some(3),
            gives_every_reason: true,
            fleeting_history: true,
            ..Behaviour::default()
        }
    }

    fn session_id(&self, uuid: &str) -> String {
        format!("sess_{uuid}")
    }

    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool {
        matcher::names_or_regex(hook.matcher.as_deref(), event_data.subject(), &['|'])
    }

    fn on_windows(&self, hook: &Hook) -> Option<OnWindows> {
        Some(OnWindows { sets_python_utf8: true, ..OnWindows::in_shell(WindowsShell::Cmd, hook) })
    }

    fn launch(&self, hook: &Hook, turn: &Turn, _: &Unknowns) -> Launch {
        let installed = &turn.installed;
        let mut variables = launch::path_variables(&["ZCODE_", "CLAUDE_"], installed);
        variables.extend(launch::prefixed(
            &["ZCODE_", "CLAUDE_", "CLAUDE_CODE_"],
            &[("SESSION_ID", turn.session_id.clone())],
        ));
        let words: Vec<String> = [&hook.command]
            .into_iter()
            .chain(hook.args.iter().flatten())
            .map(|word| launch::substitute(word, &variables))
            .collect();
        let id = format!("{}@{}", installed.plugin.name, installed.plugin.market_name());
        variables.extend(launch::prefixed(&["ZCODE_PLUGIN_"], &[("ID", id), ("NAME", installed.plugin.name.clone())]));
        let shell = hook.shell.as_deref().unwrap_or("/bin/sh");
        let uses_skill_dir = SKILL_FOLDERS.iter().any(|name| words.concat().contains(name));
        match hook.args {
            _ if uses_skill_dir => launch::in_shell(
                shell,
                "echo 'a hook has no skill folder to substitute' >&2; exit 1".into(),
                &installed.project,
                installed,
                variables,
            ),
            Some(_) => launch::with_host_env(words, &installed.project, installed, variables),
            None => launch::in_shell(shell, words.concat(), &installed.project, installed, variables),
        }
    }

    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value {
        let event = event_data.event();
        let transcript = transcript_path(event_data, turn);
        let turn_id = if event == Event::Start { None } else { Some(&turn.id) };
        let common = json!({
            "cwd": turn.installed.project, "hookEventName": event, "mode": "default", "sessionId": turn.session_id,
            "timestamp": format!("{:.3}", jiff::Timestamp::now()), "traceId": turn.id,
            "turnId": turn_id, "transcriptPath": transcript,
            "hook_event_name": event, "permission_mode": "default", "session_id": turn.session_id,
            "transcript_path": transcript,
        });
        let specific = match event_data {
            EventData::Start { source } => json!({"source": source, "model": "mock/mock"}),
            EventData::Prompt { parts, .. } => json!({"prompt": parts.join("\n")}),
            EventData::Tool { name, input, id } => json!({
                "toolName": name, "toolInput": input, "toolCallId": id, "riskLevel": "low",
                "tool_name": name, "tool_input": input, "tool_use_id": id,
            }),
            EventData::Stop { active, reply } => json!({
                "responseText": reply, "responsePreview": reply, "stopHookActive": active, "toolCallCount": 0,
                "last_assistant_message": reply, "stop_hook_active": active,
            }),
            EventData::Other { .. } => Value::Null,
        };
        payload::join([common, specific])
    }

    /// Returns the transcript file. It holds only the message of this event, and not the whole session.
    fn history(&self, event_data: &EventData, turn: &Turn) -> Vec<(PathBuf, String)> {
        let line = |role: &str, text: &str| {
            format!("{}\n", json!({"message": {"content": [{"text": text, "type": "text"}], "role": role}}))
        };
        let content = match event_data {
            EventData::Prompt { parts, .. } => line("user", &parts.join("\n")),
            EventData::Stop { reply, .. } => line("assistant", reply),
            _ => String::new(),
        };
        vec![(transcript_path(event_data, turn), content)]
    }

    /// Returns the rollout file and its new line. We know the format only from a plugin that reads it.
    fn rollout(&self, turn: &Turn) -> Option<(PathBuf, String)> {
        let (reply, request_messages) = turn.messages.split_last()?;
        let as_json = |message: &Message| {
            let role = if message.role == "developer" { "system" } else { message.role };
            json!({"role": role, "content": message.text})
        };
        let line = json!({
            "type": "model_io", "sessionId": turn.session_id, "turnId": turn.id,
            "request": {"messages": request_messages.iter().map(as_json).collect::<Value>()},
            "response": {"text": reply.text, "toolCalls": [], "finishReason": "stop"},
        });
        Some((
            turn.installed.home.join(format!(".zcode/cli/rollout/model-io-{}.jsonl", turn.session_id)),
            line.to_string(),
        ))
    }

    fn read(&self, hook: &Hook, output: &Output, turn: &Turn, unknowns: &Unknowns) -> Outcome {
        let failed = |outcome: Outcome| match hook.event {
            Event::Tool if hook.denies_on_error => {
                Outcome { misread: outcome.misread, ..Outcome::block("the PreToolUse hook failed") }
            }
            _ => outcome,
        };
        match output.ending {
            Ending::Exit(0) => {}
            Ending::Exit(2) if hook.event == Event::Start => return Outcome::NOTHING,
            Ending::Exit(2) => {
                let reasons: &[&str] = match hook.event {
                    Event::Tool => &[&output.stderr, "No stderr output"],
                    _ => &[&output.stderr, &output.stdout, DEFAULT_REASON],
                };
                let reason: String = first_non_blank(reasons).chars().take(4000).collect();
                let mut outcome = Outcome::block(&reason);
                if hook.event == Event::Tool {
                    let source = format!("This hook comes from the {} plugin.", turn.installed.plugin.name);
                    let tool = self.shell_tool();
                    outcome.framed =
                        Some(format!("PreToolUse:{tool} hook error: [command hidden]: {reason}\n{source}"));
                }
                return outcome;
            }
            _ => return failed(Outcome::NOTHING),
        }
        if output.stdout.len() > MAX_OUTPUT_BYTES
            && unknowns.assumes_worst("what ZCode does with output past 32,768 bytes")
        {
            return Outcome::ignored("it is over 32,768 bytes");
        }
        let Some(reply) = Reply::parse(&output.stdout) else { return Outcome::NOTHING };
        match reply.check_types(&["approve", "block"]).and_then(|()| reply.check_event_name(Some(hook.event))) {
            Ok(()) => interpret(&reply, hook.event).cut_at(MAX_CONTEXT),
            Err(why) => failed(Outcome::ignored(why)),
        }
    }

    fn frame(&self, _: Source, text: &str, hook: &Hook, _: &Turn) -> String {
        format!("{} hook additional context: \n#1\n{text}", hook.event.name())
    }

    fn advice(&self, event: Event) -> &'static str {
        match event {
            Event::Start | Event::Prompt => "ZCode takes only JSON, as `{\"additionalContext\": ...}`",
            _ => "ZCode acts on `{\"decision\": \"block\", \"reason\": ...}`",
        }
    }
}

fn transcript_path(event_data: &EventData, turn: &Turn) -> PathBuf {
    turn.installed.tmp.join(format!(
        "zcode-hook-{}/{}-{}.jsonl",
        turn.session_id,
        event_data.event().name(),
        turn.messages.len()
    ))
}

fn interpret(reply: &Reply, event: Event) -> Outcome {
    let context = reply.context().or(reply.text("additionalContext")).or(reply.text("additional_context"));
    let reason = reply.text("reason").or(reply.text("stopReason"));
    match event {
        Event::Stop if reply.halts() => Outcome::NOTHING,
        Event::Stop if reply.blocks() => {
            let texts: Vec<&str> =
                [reply.text("reason").or(reply.text("systemMessage")), context].into_iter().flatten().collect();
            if texts.is_empty() { Outcome::NOTHING } else { Outcome::block(texts.join("\n\n")) }
        }
        Event::Stop if reply.flag("continue") == Some(true) => context.map_or(Outcome::NOTHING, Outcome::block),
        Event::Stop => Outcome::NOTHING,
        Event::Tool if reply.denies() => Outcome::block(reply.denial_reason().unwrap_or(DEFAULT_REASON)),
        Event::Prompt | Event::Tool if reply.blocks() || reply.halts() => {
            Outcome::block(reason.unwrap_or(DEFAULT_REASON))
        }
        _ => Outcome::context(context.unwrap_or_default()),
    }
}
