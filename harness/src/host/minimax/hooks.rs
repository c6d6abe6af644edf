//! MiniMax Code's hooks. They get a filtered environment, and their process group is killed even after a normal exit.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::load::{CLAUDE_MANIFEST, CODEX_MANIFEST, MiniMax};
use super::output;
use crate::host::common::{launch, matcher, payload, wrapper};
use crate::host::{Behaviour, Effect, EventData, HookHost, Launch, Outcome, StartTime, Turn, Unknowns};
use crate::model::{Event, Hook, Output, Seen, Source};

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
        let permission_mode = if layout == CODEX_MANIFEST { "default" } else { "auto" };
        let mut common = json!({
                    "hook_event_name": event,
                    "session_id": turn.session_id,
                    "prompt_id": null,
                    "turn_id": turn.id,
                    "transcript_path": transcript_path(turn),
                    "cwd": turn.installed.project,
                    "model": "mock",
                    "permission_mode": permission_mode,
        });
        // The keys depend on the layout and the event. A key that is null is left out of the payload.
        if is_claude_layout || is_start {
            common["turn_id"] = Value::Null;
        }
        if is_claude_layout {
            common["prompt_id"] = json!(turn.id);
            let omitted_key = if is_start { "permission_mode" } else { "model" };
            common[omitted_key] = Value::Null;
            if event == Event::Stop {
                common["effort"] = json!({"level": "medium"});
            }
        }
        payload::join([specific, common])
    }

    fn history(&self, _: &EventData, turn: &Turn) -> Vec<(PathBuf, String)> {
        vec![(transcript_path(turn), String::new())]
    }

    fn read(&self, hook: &Hook, output: &Output, turn: &Turn, unknowns: &Unknowns) -> Outcome {
        output::read(hook, output, turn, unknowns)
    }

    fn combine(&self, _: &[Hook], runs: &mut [(&Output, Outcome)], _: &Turn) {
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
