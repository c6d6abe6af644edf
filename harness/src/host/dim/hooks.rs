//! Dim 0.5's hooks. Plain text as context and a Stop block are known; most other cells are doubts.

use serde_json::{Value, json};

use super::load::Dim;
use crate::host::kit::reply::{Reply, first_text};
use crate::host::kit::{launch, matcher, payload};
use crate::host::{Doubts, Effect, Event, Finish, Firing, Habits, Hook, HookHost, Launch, OnTimeout, Outcome, Turn};
use crate::transcript::{Ending, Output, Source};

/// The smallest limit on context that any known host has.
const SAFE_CONTEXT: usize = 8000;

impl HookHost for Dim {
    fn habits(&self, doubts: &Doubts) -> Habits {
        let harsh = Habits { on_timeout: OnTimeout::TermShellOnly, ..Habits::default() };
        let kind = Habits { socket_stdio: false, finish: Finish::Exit, continuations: Some(3), ..Habits::default() };
        doubts.pick("how Dim runs, awaits and ends a hook", harsh, kind)
    }

    fn selects(&self, hook: &Hook, firing: &Firing) -> bool {
        let matches = |subject| matcher::regex_or_all(hook.matcher.as_deref(), subject);
        matches(firing.subject()) || (firing.subject() == Some(self.shell_tool()) && matches(Some("Bash")))
    }

    fn shell_tool(&self) -> &'static str {
        "exec"
    }

    fn launch(&self, hook: &Hook, turn: &Turn, doubts: &Doubts) -> Launch {
        let site = &turn.site;
        let root = launch::prefixed(&["CLAUDE_"], &[("PLUGIN_ROOT", site.root_text())]);
        let command = launch::substitute(&hook.command, &root);
        let harsh = launch::in_shell("/bin/sh", command.clone(), &site.project, site, launch::Variables::new());
        doubts.pick(
            "how Dim runs, awaits and ends a hook",
            harsh,
            launch::in_shell("/bin/bash", command, &site.root, site, root),
        )
    }

    fn payload(&self, firing: &Firing, turn: &Turn) -> Value {
        let common = json!({
            "hook_event_name": firing.event(), "session_id": turn.session_id,
            "transcript_path": turn.site.home.join(".dim/v2/dimcode.sqlite"), "cwd": turn.site.project,
            "model": "mock", "permission_mode": "default", "agent_id": "main", "run_id": turn.id,
        });
        let own = match firing {
            Firing::Start { source } => json!({"source": source}),
            Firing::Prompt { parts, .. } => json!({"prompt": parts.join("\n")}),
            Firing::Tool { name, input, .. } => json!({"tool_name": name, "tool_input": input}),
            Firing::Stop { active, .. } => json!({"stop_hook_active": active}),
        };
        payload::join([common, own])
    }

    fn read(&self, hook: &Hook, output: &Output, _: &Turn, doubts: &Doubts) -> Outcome {
        let (event, printed) = (hook.event, output.stdout.trim());
        let outcome = match output.ending {
            Ending::Exit(0) => read_printed(printed, event, doubts),
            Ending::Exit(2) if event != Event::Start => Outcome::block(first_text(&[&output.stderr, "blocked"])),
            _ if !doubts.harsh("what Dim does when a hook fails or times out") => read_printed(printed, event, doubts),
            _ if matches!(event, Event::Prompt | Event::Tool) => Outcome::block("the hook failed"),
            _ => Outcome::NOTHING,
        };
        if printed.chars().count() > SAFE_CONTEXT && doubts.harsh("how much context Dim takes") {
            outcome.cut_at(SAFE_CONTEXT)
        } else {
            outcome
        }
    }

    fn frame(&self, _: Source, text: &str, _: &Hook, _: &Turn) -> String {
        text.to_owned()
    }

    fn advice(&self, event: Event) -> &'static str {
        match event {
            Event::Start | Event::Prompt => "only plain text is known to work on Dim",
            Event::Tool | Event::Stop | Event::End => {
                "only `{\"decision\": \"block\", \"reason\": ...}` is known to continue a turn on Dim"
            }
        }
    }
}

fn read_printed(printed: &str, event: Event, doubts: &Doubts) -> Outcome {
    match Reply::parse(printed) {
        Some(reply) => interpret(&reply, printed, event, doubts),
        None if printed.starts_with('{') && doubts.harsh("what Dim does with broken JSON") => {
            Outcome::void("it is not JSON")
        }
        None if printed.is_empty() || event == Event::Stop => Outcome::NOTHING,
        None if event == Event::Tool && doubts.harsh("what Dim does with text on PreToolUse") => Outcome::NOTHING,
        None => Outcome::context(printed),
    }
}

/// One reading knows only the two forms that plugins report; the other takes what some other host would.
fn interpret(reply: &Reply, printed: &str, event: Event, doubts: &Doubts) -> Outcome {
    let reason = reply.text("reason").or(reply.denial_reason());
    let context = reply.context().or(reply.text("additionalContext"));
    let refuses = reply.denies() || matches!(reply.decision(), Some("block" | "deny"));
    let lenient = match event {
        Event::Stop => reason.filter(|_| refuses || reply.halts()).or(context).map_or(Outcome::NOTHING, Outcome::block),
        Event::Prompt | Event::Tool if refuses => Outcome::block(reason.unwrap_or_default()),
        Event::Prompt | Event::Tool if reply.halts() => Effect::EndTurn.into(),
        _ => Outcome::context(context.unwrap_or_default()),
    };
    let reported = match event {
        Event::Stop | Event::End => reply.blocks() && reply.text("reason").is_some() && reply.0.len() == 2,
        Event::Tool => {
            let keys = reply.check_keys(&["hookSpecificOutput"], &["permissionDecision", "permissionDecisionReason"]);
            reply.denies() && reply.0.len() == 1 && keys.and(reply.check_event_name(Some(event))).is_ok()
        }
        Event::Start | Event::Prompt => false,
    };
    if reported {
        return lenient;
    }
    let literal = if event.opens_turn() { Outcome::context(printed) } else { Outcome::NOTHING };
    doubts.pick(&format!("how Dim reads this JSON on {}", event.name()), literal, lenient)
}
