//! WorkBuddy's hooks. A timeout blocks the prompt, and the prompt hooks also run on a Stop hook's reminder.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::load::{VERSION, WorkBuddy};
use super::output;
use crate::host::common::condition::Condition;
use crate::host::common::reply::js_trim;
use crate::host::common::{launch, matcher, payload, wrapper};
use crate::host::{
    Behaviour, Effect, EventData, Finish, HookHost, Launch, OnTimeout, OnWindows, Outcome, SessionLife, StartTime,
    Turn, Unknowns, WindowsShell,
};
use crate::model::{Event, Hook, Output, Source};
use crate::text::between;

pub(crate) const OPENING: &str = "<system-reminder data-role=\"hook\">";
pub(crate) const CLOSING: &str = "</system-reminder>";
pub(crate) const FEEDBACK: &str = "Stop hook feedback:\n";
pub(crate) const DENIED: &str = "Error: ";
pub(super) const PREFIXES: &[&str] = &["CODEBUDDY_", "CLAUDE_"];
const POWERSHELL: &str = "pwsh -NoProfile -NonInteractive -WindowStyle Hidden -Command";

impl HookHost for WorkBuddy {
    fn behaviour(&self, _: &Unknowns) -> Behaviour {
        Behaviour {
            finish: Finish::Exit,
            on_timeout: OnTimeout::TermShellOnly,
            start: StartTime::AfterFirstPrompt,
            merges_equal_commands: true,
            gives_every_reason: true,
            stop_after_ended_turn: true,
            stop_after_failed_request: true,
            ..Behaviour::default()
        }
    }

    fn session_life(&self) -> &'static SessionLife {
        &super::life::LIFE
    }

    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool {
        let is_name = |tool: &str| matcher::matches(r"^[A-Za-z_]\w*$", tool);
        let condition = hook.condition.as_deref().map(Condition::parse).filter(|condition| is_name(condition.tool));
        let condition_matches = match (condition, event_data) {
            (Some(condition), EventData::Tool { name, input, .. }) => {
                condition.tool == name && condition.matches(input)
            }
            _ => true,
        };
        condition_matches && matcher::regex_or_all(hook.matcher.as_deref(), event_data.subject())
    }

    fn on_windows(&self, hook: &Hook) -> Option<OnWindows> {
        Some(OnWindows::in_shell(WindowsShell::GitBash, hook))
    }

    fn launch(&self, hook: &Hook, turn: &Turn, _: &Unknowns) -> Launch {
        let installed = &turn.installed;
        let mut variables = launch::path_variables(PREFIXES, installed);
        variables.extend(launch::prefixed(PREFIXES, &[("SESSION_ID", turn.session_id.clone())]));
        let baggage = format!(
            "codebuddy.session_id={},codebuddy.conversation_request_id={}",
            turn.session_id,
            generation_id(turn)
        );
        let others = [
            ("CODEBUDDY_CONVERSATION_REQUEST_ID", generation_id(turn)),
            ("BAGGAGE", baggage),
            ("NODE_OPTIONS", String::new()),
        ];
        variables.extend(launch::prefixed(&[""], &others));
        variables.extend(hook.env.clone());
        if hook.shell.as_deref() == Some("powershell") {
            let argv = POWERSHELL.split(' ').map(str::to_owned).chain([expanded_command(hook, turn)]).collect();
            return launch::with_host_env(argv, &installed.project, installed, variables);
        }
        let shell = installed.env.get("SHELL").map_or("/bin/sh", String::as_str);
        launch::in_shell(shell, expanded_command(hook, turn), &installed.project, installed, variables)
    }

    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value {
        let event = event_data.event();
        let cwd = if event == Event::Start { None } else { Some(&turn.installed.project) };
        let generation = if event == Event::Start { None } else { Some(generation_id(turn)) };
        let head = json!({
            "session_id": turn.session_id, "transcript_path": transcript_path(turn),
            "cwd": cwd, "hook_event_name": event,
        });
        let specific = match event_data {
            EventData::Start { source } => json!({"source": source}),
            EventData::Prompt { parts, refired, .. } => {
                let agent = if *refired || !turn.messages.is_empty() { Some("cli") } else { None };
                let prompt = parts.join("\n").replace(['\r', '\n'], "");
                json!({"prompt": js_trim(&prompt), "is_internal_continuation": false, "agent_type": agent})
            }
            EventData::Tool { name, input, id } => {
                let input = payload::join([input.clone(), json!({"description": "Run a command"})]);
                json!({"tool_name": name, "tool_input": input, "call_id": id, "tool_use_id": id, "agent_type": "cli"})
            }
            EventData::Stop { active, reply } => json!({
                "stop_hook_active": active, "is_truncation_recovery": false, "agent_type": "cli",
                "last_assistant_message": reply, "background_tasks": [], "session_crons": [],
            }),
            EventData::Other { .. } => Value::Null,
        };
        let tail = json!({
            "permission_mode": "default", "client": "CLI", "version": VERSION,
            "generation_id": generation, "model": "custom-local:mock",
        });
        payload::join([head, specific, tail])
    }

    fn history(&self, _: &EventData, turn: &Turn) -> Vec<(PathBuf, String)> {
        let line = |index: usize, role: &str, text: &str| {
            if role == "developer" {
                return None;
            }
            let content = json!([{"type": payload::text_part_type(role), "text": without_wrapper(text)}]);
            Some(json!({
                "id": format!("{}-{index}", turn.session_id), "timestamp": turn.session_began.as_millisecond(),
                "type": "message", "role": role, "content": content,
            }))
        };
        vec![(transcript_path(turn), payload::history_lines(turn, line))]
    }

    fn detached_limit_ms(&self, hook: &Hook, stdout: &str) -> Option<u64> {
        output::detached_limit_ms(hook, stdout)
    }

    fn read(&self, hook: &Hook, output: &Output, _: &Turn, _: &Unknowns) -> Outcome {
        output::read(hook, output)
    }

    /// Keeps only the last `additionalContext`, which also replaces all plain output. Without one, the plain outputs
    /// share one wrapper. The messages of Stop hooks and tool hooks are joined.
    fn combine(&self, hooks: &[Hook], runs: &mut [(&Output, Outcome)], _: &Turn) {
        if let [first, _, ..] = hooks {
            output::join_messages(first.event, runs);
        }
        let Some(winner) = runs.iter().rposition(|(output, _)| output::structured_context(output).is_some()) else {
            wrapper::share(runs, OPENING, CLOSING);
            return;
        };
        for (index, (_, outcome)) in runs.iter_mut().enumerate() {
            if index != winner && matches!(outcome.effect, Effect::Context(_)) {
                *outcome = Outcome::ignored("another hook's `additionalContext` replaces it");
            }
        }
    }

    fn frame(&self, source: Source, text: &str, hook: &Hook, turn: &Turn) -> String {
        match source {
            Source::Reminder => format!("[{}]: {text}", expanded_command(hook, turn)),
            _ => format!("{OPENING}{text}{CLOSING}"),
        }
    }

    fn join_reminders(&self, framed: &[&str]) -> Option<String> {
        Some(format!("<user_query>{FEEDBACK}{}</user_query>", framed.join("\n")))
    }

    fn frame_denial(&self, reason: &str) -> String {
        format!("{DENIED}{reason}")
    }

    fn refired_prompt(&self, message: &str) -> Option<String> {
        Some(without_wrapper(message).to_owned())
    }

    fn advice(&self, event: Event) -> &'static str {
        match event {
            Event::Start | Event::Prompt => "WorkBuddy takes plain text or `hookSpecificOutput.additionalContext`",
            _ => {
                "WorkBuddy acts on `decision: \"block\"` or `permissionDecision: \"deny\"`, and continues a turn only with a top-level `reason`"
            }
        }
    }
}

/// Returns the text inside `<user_query>`, or the whole message if it has no such wrapper.
pub(crate) fn without_wrapper(message: &str) -> &str {
    between(message, "<user_query>", "</user_query>").unwrap_or(message)
}

fn expanded_command(hook: &Hook, turn: &Turn) -> String {
    launch::substitute(&hook.command, &launch::path_variables(PREFIXES, &turn.installed))
}

fn generation_id(turn: &Turn) -> String {
    turn.id.replace('-', "")
}

fn transcript_path(turn: &Turn) -> PathBuf {
    let slug = turn.installed.project_text().trim_start_matches('/').replace('/', "-");
    turn.installed.home.join(format!(".codebuddy/projects/{slug}/{}.jsonl", turn.session_id))
}
