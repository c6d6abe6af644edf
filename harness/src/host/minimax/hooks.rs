//! MiniMax Code's hooks. They get a filtered environment, and their process group is killed even after a normal exit.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::decision::joined;
use super::layout::Layout;
use super::load::MiniMax;
use super::{matching, output};
use crate::host::common::{launch, payload};
use crate::host::{
    Behaviour, EventData, HookHost, Launch, OnWindows, Outcome, SessionLife, StartTime, Turn, Unknowns, WindowsShell,
};
use crate::model::{Event, Hook, Output, Seen, Source};
use crate::text::between;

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

impl HookHost for MiniMax {
    fn behaviour(&self, _: &Unknowns) -> Behaviour {
        Behaviour {
            payload_limit: 1 << 20,
            kills_group_after_exit: true,
            start: StartTime::BeforeFirstPrompt,
            continuations: Some(8),
            blocked_prompt_drops_start: true,
            stop_after_ended_turn: true,
            ..Behaviour::default()
        }
    }

    fn session_id(&self, uuid: &str) -> String {
        format!("mvs_{}", uuid.replace('-', ""))
    }

    fn session_life(&self) -> &'static SessionLife {
        &super::life::LIFE
    }

    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool {
        let layout = Layout::of_hook(hook);
        let matches = |subject| hook.matcher.as_ref().is_none_or(|own| matching::matcher_selects(own, subject, layout));
        match event_data {
            EventData::Start { source } => matches(source),
            EventData::Tool { name, input, .. } => {
                let tool = tool_name(name, layout);
                matches(tool) && hook.condition.as_ref().is_none_or(|own| matching::condition_selects(own, tool, input))
            }
            EventData::Other { subject, .. } => matches(tool_name(subject, layout)),
            _ => true,
        }
    }

    fn shell_tool(&self) -> &'static str {
        "bash"
    }

    fn on_windows(&self, hook: &Hook) -> Option<OnWindows> {
        Some(OnWindows { reads_windows_command: true, ..OnWindows::in_shell(WindowsShell::Cmd, hook) })
    }

    fn launch(&self, hook: &Hook, turn: &Turn, _: &Unknowns) -> Launch {
        let installed = &turn.installed;
        let mut env = installed.env.clone();
        env.retain(|name, _| INHERITED.contains(&name.as_str()));
        prepend_host_bin(&mut env, &installed.home);
        env.extend(launch::prefixed(&["", "MINIMAX_", "CLAUDE_", "CODEX_"], &[("PLUGIN_ROOT", installed.root_text())]));
        env.extend(launch::prefixed(&["", "CLAUDE_"], &[("PLUGIN_DATA", installed.data_text())]));
        env.extend(launch::prefixed(&["MINIMAX_", "CLAUDE_", "CODEX_"], &[("PROJECT_DIR", installed.project_text())]));
        if Layout::of(&installed.plugin) == Layout::Claude && !hook.event.opens_turn() {
            env.insert("CLAUDE_EFFORT".to_owned(), "medium".to_owned());
        }
        let command = hook.command.as_str();
        let words = match (&hook.args, hook.shell.as_deref()) {
            (Some(args), _) => [command].into_iter().chain(args.iter().map(String::as_str)).collect(),
            (None, Some("powershell")) => vec!["pwsh", "-NoProfile", "-NonInteractive", "-Command", command],
            (None, Some(shell)) => vec![shell, "-c", command],
            (None, None) => vec!["/bin/sh", "-c", command],
        };
        let argv = words.iter().map(|word| launch::substitute(word, &env)).collect();
        Launch { argv, cwd: installed.project.clone(), env }
    }

    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value {
        let layout = Layout::of(&turn.installed.plugin);
        let specific = match event_data {
            EventData::Start { source } => json!({"source": source}),
            EventData::Prompt { parts, .. } => json!({"prompt": parts.join("\n\n")}),
            EventData::Tool { name, input, id } => {
                json!({"tool_name": tool_name(name, layout), "tool_input": input, "tool_use_id": id})
            }
            EventData::Stop { active, reply } => json!({"stop_hook_active": active, "last_assistant_message": reply}),
            EventData::Other { .. } => Value::Null,
        };
        let event = event_data.event();
        let is_claude_layout = layout == Layout::Claude;
        let is_start = event == Event::Start;
        let permission_mode = if layout == Layout::Codex { "default" } else { "auto" };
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
            if !event.opens_turn() {
                common["effort"] = json!({"level": "medium"});
            }
        }
        payload::join([specific, common])
    }

    fn history(&self, _: &EventData, turn: &Turn) -> Vec<(PathBuf, String)> {
        vec![(transcript_path(turn), transcript(turn))]
    }

    fn read(&self, hook: &Hook, output: &Output, turn: &Turn, _: &Unknowns) -> Outcome {
        output::read(hook, output, turn)
    }

    fn combine(&self, hooks: &[Hook], runs: &mut [(&Output, Outcome)], turn: &Turn) {
        output::combine(hooks, runs, turn);
    }

    fn frame(&self, source: Source, text: &str, _: &Hook, _: &Turn) -> String {
        match source {
            Source::Reminder => text.to_owned(),
            _ => format!("{OPENING}{text}{CLOSING}"),
        }
    }

    fn share_wrapper(&self, texts: &mut [Seen]) {
        let text_from = |source| {
            let seen = texts.iter().find(|seen| seen.source == source)?;
            between(&seen.framed, OPENING, CLOSING)
        };
        let joined = joined(text_from(Source::Start), text_from(Source::Prompt)).unwrap_or_default();
        for seen in texts {
            seen.framed = format!("{OPENING}{joined}{CLOSING}");
        }
    }

    fn advice(&self, event: Event) -> &'static str {
        match event {
            Event::Start | Event::Prompt => {
                "MiniMax takes plain text, or `hookSpecificOutput` with `hookEventName` and `additionalContext` and no unknown key"
            }
            _ => "MiniMax acts on `{\"decision\": \"block\", \"reason\": ...}` with no other key",
        }
    }
}

/// Puts the folder of MiniMax's own programs at the start of PATH.
pub(super) fn prepend_host_bin(env: &mut launch::Variables, home: &Path) {
    env.entry("PATH".into()).and_modify(|path| *path = format!("{}/.minimax/bin:{path}", home.display()));
}

/// Returns the name under which a plugin in `layout` sees one of the host's tools.
fn tool_name(name: &str, layout: Layout) -> &str {
    if name == "bash" && layout != Layout::Own { "Bash" } else { name }
}

/// Returns the prompts and replies so far, in the format of Codex for that layout and of Claude for the others.
fn transcript(turn: &Turn) -> String {
    let time = turn.session_began.to_string();
    let id = |index: usize| format!("projection-{index}");
    payload::history_lines(turn, |index, role, text| {
        if role == "developer" {
            return None;
        }
        if Layout::of(&turn.installed.plugin) == Layout::Codex {
            let content = json!([{"type": payload::text_part_type(role), "text": text}]);
            let message = json!({"type": "message", "role": role, "content": content});
            return Some(json!({"timestamp": time, "type": "response_item", "payload": message}));
        }
        Some(json!({
            "uuid": id(index), "parentUuid": index.checked_sub(1).map(id), "sessionId": turn.session_id,
            "timestamp": time, "type": role, "message": {"role": role, "content": [{"type": "text", "text": text}]},
        }))
    })
}

fn transcript_path(turn: &Turn) -> PathBuf {
    let format_name = if Layout::of(&turn.installed.plugin) == Layout::Codex { "codex" } else { "compatible" };
    let name = turn.session_id.trim_start_matches("mvs_");
    turn.installed.tmp.join(format!("minimax-plugin-hooks/transcripts/{name}.{format_name}.jsonl"))
}
