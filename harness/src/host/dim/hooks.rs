//! The hooks of Dim 0.5. We know that plain text becomes context and that a Stop hook can block. Most other behaviour
//! is unknown.

use serde_json::{Value, json};

use super::load::Dim;
use crate::host::common::reply::{Reply, first_non_blank};
use crate::host::common::{launch, matcher, payload};
use crate::host::{Behaviour, Effect, EventData, Finish, HookHost, Launch, OnTimeout, Outcome, Turn, Unknowns};
use crate::model::{Ending, Event, Hook, Output, Source};

/// The smallest limit on context that any known host has.
const SAFE_CONTEXT: usize = 8000;

const HOW_HOOKS_RUN: &str = "how Dim runs, awaits and ends a hook";

impl HookHost for Dim {
    fn is_only_harder(&self, question: &str) -> bool {
        question == HOW_HOOKS_RUN
    }

    fn behaviour(&self, unknowns: &Unknowns) -> Behaviour {
        let worst = Behaviour { on_timeout: OnTimeout::TermShellOnly, ..Behaviour::default() };
        let best =
            Behaviour { socket_stdio: false, finish: Finish::Exit, continuations: Some(3), ..Behaviour::default() };
        unknowns.pick(HOW_HOOKS_RUN, worst, best)
    }

    fn selects(&self, hook: &Hook, event_data: &EventData) -> bool {
        let matches = |subject| matcher::regex_or_all(hook.matcher.as_deref(), subject);
        matches(event_data.subject()) || (event_data.subject() == Some(self.shell_tool()) && matches(Some("Bash")))
    }

    fn shell_tool(&self) -> &'static str {
        "exec"
    }

    fn launch(&self, hook: &Hook, turn: &Turn, unknowns: &Unknowns) -> Launch {
        let installed = &turn.installed;
        let root = launch::prefixed(&["CLAUDE_"], &[("PLUGIN_ROOT", installed.root_text())]);
        let command = launch::substitute(&hook.command, &root);
        let worst =
            launch::in_shell("/bin/sh", command.clone(), &installed.project, installed, launch::Variables::new());
        unknowns.pick(HOW_HOOKS_RUN, worst, launch::in_shell("/bin/bash", command, &installed.root, installed, root))
    }

    fn payload(&self, event_data: &EventData, turn: &Turn) -> Value {
        let common = json!({
            "hook_event_name": event_data.event(), "session_id": turn.session_id,
            "transcript_path": turn.installed.home.join(".dim/v2/dimcode.sqlite"), "cwd": turn.installed.project,
            "model": "mock", "permission_mode": "default", "agent_id": "main", "run_id": turn.id,
        });
        let specific = match event_data {
            EventData::Start { source } => json!({"source": source}),
            EventData::Prompt { parts, .. } => json!({"prompt": parts.join("\n")}),
            EventData::Tool { name, input, .. } => json!({"tool_name": name, "tool_input": input}),
            EventData::Stop { active, .. } => json!({"stop_hook_active": active}),
            EventData::Other { .. } => Value::Null,
        };
        payload::join([common, specific])
    }

    fn read(&self, hook: &Hook, output: &Output, _: &Turn, unknowns: &Unknowns) -> Outcome {
        let event = hook.event;
        let printed = output.stdout.trim();
        let outcome = match output.ending {
            Ending::Exit(0) => read_printed(printed, event, unknowns),
            Ending::Exit(2) if event != Event::Start => Outcome::block(first_non_blank(&[&output.stderr, "blocked"])),
            _ if !unknowns.assumes_worst("what Dim does when a hook fails or times out") => {
                read_printed(printed, event, unknowns)
            }
            _ if matches!(event, Event::Prompt | Event::Tool) => Outcome::block("the hook failed"),
            _ => Outcome::NOTHING,
        };
        if printed.chars().count() > SAFE_CONTEXT && unknowns.assumes_worst("how much context Dim takes") {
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
            Event::Start | Event::Prompt => "Only plain text is known to work on Dim",
            _ => "Only `{\"decision\": \"block\", \"reason\": ...}` is known to continue a turn on Dim",
        }
    }
}

fn read_printed(printed: &str, event: Event, unknowns: &Unknowns) -> Outcome {
    match Reply::parse(printed) {
        Some(reply) => interpret(&reply, printed, event, unknowns),
        None if printed.starts_with('{') && unknowns.assumes_worst("what Dim does with broken JSON") => {
            Outcome::ignored("it is not JSON")
        }
        None if printed.is_empty() || event == Event::Stop => Outcome::NOTHING,
        None if event == Event::Tool && unknowns.assumes_worst("what Dim does with text on PreToolUse") => {
            Outcome::NOTHING
        }
        None => Outcome::context(printed),
    }
}

/// Interprets a JSON reply. In the worst case, Dim understands only the two forms that plugins report to work. In the
/// best case, it understands every form that some other host does.
fn interpret(reply: &Reply, printed: &str, event: Event, unknowns: &Unknowns) -> Outcome {
    let reason = reply.text("reason").or(reply.denial_reason());
    let context = reply.context().or(reply.text("additionalContext"));
    let refuses = reply.denies() || matches!(reply.decision(), Some("block" | "deny"));
    let best = match event {
        Event::Stop if refuses || reply.halts() => reason.or(context).map_or(Outcome::NOTHING, Outcome::block),
        Event::Stop => context.map_or(Outcome::NOTHING, Outcome::block),
        Event::Prompt | Event::Tool if refuses => Outcome::block(reason.unwrap_or_default()),
        Event::Prompt | Event::Tool if reply.halts() => Effect::EndTurn.into(),
        _ => Outcome::context(context.unwrap_or_default()),
    };
    let is_known_to_work = match event {
        Event::Stop => reply.blocks() && reply.text("reason").is_some() && reply.0.len() == 2,
        Event::Tool => {
            let keys = reply.check_keys(&["hookSpecificOutput"], &["permissionDecision", "permissionDecisionReason"]);
            reply.denies() && reply.0.len() == 1 && keys.and(reply.check_event_name(Some(event))).is_ok()
        }
        _ => false,
    };
    if is_known_to_work {
        return best;
    }
    let worst = if event.opens_turn() { Outcome::context(printed) } else { Outcome::NOTHING };
    unknowns.pick(&format!("how Dim reads this JSON on {}", event.name()), worst, best)
}
