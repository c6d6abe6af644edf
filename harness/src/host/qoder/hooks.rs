//! Qoder's hooks. Bash expands the variables, a top-level `additionalContext` is ignored, and `deny` continues a turn.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::load::Qoder;
use crate::host::common::condition::Condition;
use crate::host::common::reply::{Reply, first_non_blank, js_trim};
use crate::host::common::{launch, matcher, payload};
use crate::host::{
    Behaviour, Effect, EventData, Finish, HookHost, Launch, OnWindows, Outcome, SessionLife, Turn, Unknowns,
    WindowsShell,
};
use crate::model::{Ending, Event, Hook, Output, Source};

const MAX_CONTEXT: usize = 10_000;
const NO_REASON: &str = "No reason provided";

impl HookHost for Qoder {
    fn behaviour(&self, _: &Unknowns) -> Behaviour {
        Behaviour {
            finish: Finish::Exit,
            delivers_late: true,
            merges_equal_commands: true,
            gives_every_reason: true,
            ..Behaviour::default()
        }
    }

    fn session_life(&self) -> &'static SessionLife {
        &super::life::LIFE
    }

    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool {
        let condition = hook.condition.as_deref().map(Condition::parse);
        match event_data {
            EventData::Tool { name, input, .. } => {
                condition.is_none_or(|condition| matcher::matches(condition.tool, name) && condition.matches(input))
                    && matcher::regex_or_all(hook.matcher.as_deref(), event_data.subject())
            }
            // The host tests `if` on every event that has a matcher. SessionStart has no tool, so the test fails.
            EventData::Start { .. } if condition.is_some() => false,
            _ => matcher::names_or_regex(hook.matcher.as_deref(), event_data.subject(), &['|']),
        }
    }

    fn on_windows(&self, hook: &Hook) -> Option<OnWindows> {
        Some(OnWindows::in_shell(WindowsShell::GitBash, hook))
    }

    fn launch(&self, hook: &Hook, turn: &Turn, _: &Unknowns) -> Launch {
        let installed = &turn.installed;
        let paths = launch::path_variables(&["QODER_", "CLAUDE_"], installed);
        let mut variables = launch::prefixed(
            &["QODER_"],
            &[("HOOK_SOURCE", "cli".into()), ("HOOK_VERSION", "1.1.112".into()), ("SITE", "global".into())],
        );
        variables.extend(paths.clone().into_iter().chain(hook.env.clone()));
        let expand = |word: &String| launch::substitute(word, &paths);
        match (&hook.args, hook.shell.as_deref()) {
            (Some(args), _) => launch::with_host_env(
                [&hook.command].into_iter().chain(args).map(expand).collect(),
                &installed.project,
                installed,
                variables,
            ),
            (None, Some("powershell")) => {
                launch::in_shell("pwsh", expand(&hook.command), &installed.project, installed, variables)
            }
            (None, _) => {
                let has_bash = which::which_in("bash", installed.env.get("PATH"), &installed.project).is_ok();
                launch::in_shell(
                    if has_bash { "bash" } else { "/bin/sh" },
                    hook.command.clone(),
                    &installed.project,
                    installed,
                    variables,
                )
            }
        }
    }

    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value {
        let common = json!({
            "session_id": turn.session_id, "transcript_path": transcript_path(turn), "cwd": turn.installed.project,
            "hook_event_name": event_data.event(), "permission_mode": "default",
        });
        let specific = match event_data {
            EventData::Start { source } => json!({"source": source}),
            EventData::Prompt { parts, image, .. } => {
                json!({"prompt": parts.join("\n"), "image_urls": image.as_ref().map(|url| [url])})
            }
            EventData::Tool { name, input, id } => json!({"tool_use_id": id, "tool_name": name, "tool_input": input}),
            EventData::Stop { active, reply } => json!({"stop_hook_active": active, "last_assistant_message": reply}),
            EventData::Other { .. } => Value::Null,
        };
        payload::join([common, specific])
    }

    fn history(&self, _: &EventData, turn: &Turn) -> Vec<(PathBuf, String)> {
        vec![(transcript_path(turn), String::new())]
    }

    fn read(&self, hook: &Hook, output: &Output, _: &Turn, unknowns: &Unknowns) -> Outcome {
        let event = hook.event;
        let printed = js_trim(&output.stdout);
        match output.ending {
            Ending::Exit(0) => {}
            Ending::Exit(2) if event != Event::Start => {
                return Outcome::block(first_non_blank(&[&output.stderr, "Hook blocked with exit code 2"]));
            }
            _ => return Outcome::NOTHING,
        }
        let invalid = |why: String| match event {
            Event::Tool => Outcome { effect: Effect::Block(why.clone()), ..Outcome::ignored(why) },
            _ => Outcome::ignored(why),
        };
        let Some(reply) = Reply::parse(printed) else {
            return match event {
                Event::Start | Event::Prompt => read_plain_text(printed, event),
                Event::Tool if printed.starts_with('{') => invalid("it starts with `{` but is not JSON".to_owned()),
                _ => Outcome::NOTHING,
            };
        };
        match reply.check_types(&["allow", "approve", "deny", "block"]).and_then(|()| reply.check_event_name(None)) {
            Ok(())
                if reply.check_event_name(Some(event)).is_err()
                    && unknowns.assumes_worst("whether Qoder takes the `hookEventName` of another event") =>
            {
                invalid(format!("`hookEventName` is not `{}`", event.name()))
            }
            Ok(()) if hook.background => Outcome::context(reply.context().unwrap_or_default()),
            Ok(()) => interpret(&reply, event, unknowns),
            Err(why) => invalid(why),
        }
    }

    fn frame(&self, source: Source, text: &str, hook: &Hook, _: &Turn) -> String {
        match source {
            Source::Reminder => text.to_owned(),
            _ => {
                format!("<system-reminder>\n{} hook additional context: {text}\n</system-reminder>", hook.event.name())
            }
        }
    }

    fn advice(&self, event: Event) -> &'static str {
        match event {
            Event::Start | Event::Prompt => {
                "Qoder takes plain text, or `hookSpecificOutput` with `hookEventName` and `additionalContext`"
            }
            _ => "Qoder acts on `{\"decision\": \"deny\", \"reason\": ...}`",
        }
    }
}

fn transcript_path(turn: &Turn) -> PathBuf {
    turn.installed.home.join(format!(".qoder/projects/project/{}.jsonl", turn.session_id))
}

fn read_plain_text(printed: &str, event: Event) -> Outcome {
    let outcome = Outcome::context(printed).cut_at(MAX_CONTEXT);
    let Effect::Context(text) = &outcome.effect else { return outcome };
    let name = if event == Event::Start { event.name() } else { "" };
    Outcome { framed: Some(format!("<system-reminder>\n{name} hook success: {text}\n</system-reminder>")), ..outcome }
}

fn interpret(reply: &Reply, event: Event, unknowns: &Unknowns) -> Outcome {
    let denies = matches!(reply.decision(), Some("deny" | "block"));
    let context = Outcome::context(reply.context().unwrap_or_default());
    match event {
        Event::Start => context,
        Event::Prompt if reply.halts() => Effect::EndTurn.into(),
        Event::Tool if reply.halts() && unknowns.assumes_worst("what `continue: false` does on Qoder's PreToolUse") => {
            Effect::EndTurn.into()
        }
        Event::Stop if reply.halts() || !denies => Outcome::NOTHING,
        Event::Tool if reply.denies() => Outcome::block(reply.denial_reason().unwrap_or(NO_REASON)),
        _ if denies => Outcome::block(reply.text("reason").unwrap_or(NO_REASON)),
        Event::Prompt => context.cut_at(MAX_CONTEXT),
        _ => context,
    }
}
