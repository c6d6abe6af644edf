//! Qoder's hooks: bash expands the variables, a top-level `additionalContext` is dropped, and `deny` continues a turn.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::load::Qoder;
use crate::host::kit::condition::Condition;
use crate::host::kit::reply::{Reply, first_text, js_trim};
use crate::host::kit::{launch, matcher, payload};
use crate::host::{Doubts, Effect, Event, Finish, Firing, Habits, Hook, HookHost, Launch, Outcome, Turn};
use crate::transcript::{Ending, Output, Source};

const MAX_CONTEXT: usize = 10_000;
const NO_REASON: &str = "No reason provided";

impl HookHost for Qoder {
    fn habits(&self, _: &Doubts) -> Habits {
        Habits {
            finish: Finish::Exit,
            delivers_late: true,
            merges_equal_commands: true,
            gives_every_reason: true,
            ..Habits::default()
        }
    }

    fn selects(&self, hook: &Hook, firing: &Firing) -> bool {
        let condition = hook.condition.as_deref().map(Condition::parse);
        match firing {
            Firing::Tool { name, input, .. } => {
                condition.is_none_or(|condition| matcher::matches(condition.tool, name) && condition.fits(input))
                    && matcher::regex_or_all(hook.matcher.as_deref(), firing.subject())
            }
            // The host tries an `if` wherever it tries a matcher, and finds no tool here.
            Firing::Start { .. } if condition.is_some() => false,
            _ => matcher::names_or_regex(hook.matcher.as_deref(), firing.subject(), &['|']),
        }
    }

    fn launch(&self, hook: &Hook, turn: &Turn, _: &Doubts) -> Launch {
        let site = &turn.site;
        let paths = launch::path_variables(&["QODER_", "CLAUDE_"], site);
        let mut variables = launch::prefixed(
            &["QODER_"],
            &[("HOOK_SOURCE", "cli".into()), ("HOOK_VERSION", "1.1.52".into()), ("SITE", "global".into())],
        );
        variables.extend(paths.clone().into_iter().chain(hook.env.clone()));
        let expand = |word: &String| launch::substitute(word, &paths);
        match (&hook.args, hook.shell.as_deref()) {
            (Some(args), _) => launch::with_host_env(
                [&hook.command].into_iter().chain(args).map(expand).collect(),
                &site.project,
                site,
                variables,
            ),
            (None, Some("powershell")) => {
                launch::in_shell("pwsh", expand(&hook.command), &site.project, site, variables)
            }
            (None, _) => {
                let has_bash = which::which_in("bash", site.env.get("PATH"), &site.project).is_ok();
                launch::in_shell(
                    if has_bash { "bash" } else { "/bin/sh" },
                    hook.command.clone(),
                    &site.project,
                    site,
                    variables,
                )
            }
        }
    }

    fn payload(&self, firing: &Firing, turn: &Turn) -> Value {
        let common = json!({
            "session_id": turn.session_id, "transcript_path": transcript_path(turn), "cwd": turn.site.project,
            "hook_event_name": firing.event(), "permission_mode": "default",
        });
        let own = match firing {
            Firing::Start { source } => json!({"source": source}),
            Firing::Prompt { parts, image, .. } => {
                json!({"prompt": parts.join("\n"), "image_urls": image.as_ref().map(|url| [url])})
            }
            Firing::Tool { name, input, id } => json!({"tool_use_id": id, "tool_name": name, "tool_input": input}),
            Firing::Stop { active, reply } => json!({"stop_hook_active": active, "last_assistant_message": reply}),
        };
        payload::join([common, own])
    }

    fn history(&self, _: &Firing, turn: &Turn) -> Vec<(PathBuf, String)> {
        vec![(transcript_path(turn), String::new())]
    }

    fn read(&self, hook: &Hook, output: &Output, _: &Turn, doubts: &Doubts) -> Outcome {
        let (event, printed) = (hook.event, js_trim(&output.stdout));
        match output.ending {
            Ending::Exit(0) => {}
            Ending::Exit(2) if event != Event::Start => {
                return Outcome::block(first_text(&[&output.stderr, "Hook blocked with exit code 2"]));
            }
            _ => return Outcome::NOTHING,
        }
        let invalid = |why: String| match event {
            Event::Tool => Outcome { effect: Effect::Block(why.clone()), ..Outcome::void(why) },
            _ => Outcome::void(why),
        };
        let Some(reply) = Reply::parse(printed) else {
            return match event {
                Event::Start | Event::Prompt => plain(printed, event),
                Event::Tool if printed.starts_with('{') => invalid("it starts with `{` but is not JSON".to_owned()),
                _ => Outcome::NOTHING,
            };
        };
        match reply.check_types(&["allow", "approve", "deny", "block"]).and_then(|()| reply.check_event_name(None)) {
            Ok(())
                if reply.check_event_name(Some(event)).is_err()
                    && doubts.harsh("whether Qoder takes the `hookEventName` of another event") =>
            {
                invalid(format!("`hookEventName` is not `{}`", event.name()))
            }
            Ok(()) if hook.background => Outcome::context(reply.context().unwrap_or_default()),
            Ok(()) => interpret(&reply, event, doubts),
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
                "Qoder takes plain text, or `hookSpecificOutput` with `hookEventName` and `additionalContext`; it does not substitute `${...}` inside single quotes"
            }
            Event::Tool | Event::Stop | Event::End => "Qoder acts on `{\"decision\": \"deny\", \"reason\": ...}`",
        }
    }
}

fn transcript_path(turn: &Turn) -> PathBuf {
    turn.site.home.join(format!(".qoder/projects/project/{}.jsonl", turn.session_id))
}

fn plain(printed: &str, event: Event) -> Outcome {
    let outcome = Outcome::context(printed).cut_at(MAX_CONTEXT);
    let Effect::Context(text) = &outcome.effect else { return outcome };
    let name = if event == Event::Start { event.name() } else { "" };
    Outcome { framed: Some(format!("<system-reminder>\n{name} hook success: {text}\n</system-reminder>")), ..outcome }
}

fn interpret(reply: &Reply, event: Event, doubts: &Doubts) -> Outcome {
    let denies = matches!(reply.decision(), Some("deny" | "block"));
    let context = Outcome::context(reply.context().unwrap_or_default());
    match event {
        Event::Start => context,
        Event::Prompt if reply.halts() => Effect::EndTurn.into(),
        Event::Tool if reply.halts() && doubts.harsh("what `continue: false` does on Qoder's PreToolUse") => {
            Effect::EndTurn.into()
        }
        Event::Stop if reply.halts() || !denies => Outcome::NOTHING,
        Event::Tool if reply.denies() => Outcome::block(reply.denial_reason().unwrap_or(NO_REASON)),
        _ if denies => Outcome::block(reply.text("reason").unwrap_or(NO_REASON)),
        Event::Prompt => context.cut_at(MAX_CONTEXT),
        _ => context,
    }
}
