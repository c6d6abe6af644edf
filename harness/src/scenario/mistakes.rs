//! The mistakes in a scenario file that parsing does not catch.

use std::ops::Range;

use super::{Check, Draw, Fire, Scenario, Step};
use crate::model::Rule;
use crate::text::suggestion;

const MAX_STEPS: usize = 200;
const MAX_PADDING: usize = 4 << 20;
const SILENT_CONTROL: &str = "a control must show that something happened: `recalled`, `at-most-hits`, `stored`, \
                              `reminded`, `served`, `logged`, `captured`, `hears`, `tools-reach` or `injected = true`";

/// Returns the position in the file and the message of the first mistake, if there is one.
pub fn first_mistake(scenario: &Scenario) -> Option<(Range<usize>, String)> {
    if scenario.steps.is_empty() || scenario.steps.len() > MAX_STEPS {
        return Some((0..0, format!("a scenario has 1 to {MAX_STEPS} `[[step]]` tables")));
    }
    if scenario.config_place == Some(0) {
        return Some((0..0, "`config_place` counts from 1".to_owned()));
    }
    if scenario.memories.values().any(|memory| memory.repeat_to > Some(MAX_PADDING)) {
        return Some((0..0, format!("`repeat_to` is at most {MAX_PADDING}")));
    }
    for name in scenario.memories.values().filter_map(|memory| memory.superseded_by.as_ref()) {
        if !scenario.memories.contains_key(name) {
            return Some((0..0, format!("`superseded_by` names no memory: `{name}`")));
        }
    }
    for draw in scenario.draw.values() {
        if let Draw::IdOf(name) = draw
            && !scenario.memories.contains_key(name)
        {
            return Some((0..0, format!("`id-of` names no memory: `{name}`")));
        }
    }
    for (index, spanned) in scenario.steps.iter().enumerate() {
        let step = spanned.get_ref();
        if let Some(message) = step_mistake(scenario, index, step) {
            return Some((spanned.span(), message.to_owned()));
        }
        if let Some(control) = &step.control
            && control.get_ref().control_rule().is_none()
        {
            return Some((control.span(), SILENT_CONTROL.to_owned()));
        }
        for check in step.checks() {
            if let Some(message) = check_mistake(scenario, index, check.get_ref()) {
                return Some((check.span(), message));
            }
        }
    }
    None
}

fn step_mistake(scenario: &Scenario, index: usize, step: &Step) -> Option<&'static str> {
    let has_prompt = step.say.is_some();
    let shares_session = step.session.is_none()
        || scenario.steps().take(index).last().is_none_or(|before| before.session == step.session);
    let changes_setup =
        step.engine != Default::default() || !step.faults.is_empty() || step.config.is_some() || step.moves();
    // Each row is a mistake and its message.
    let mistakes = [
        (
            !has_prompt && step.fire.is_none() && step.mcp.is_none() && step.tools.is_none() && step.start.is_none(),
            "a step needs `say`, `fire`, `mcp`, `tools` or `start`",
        ),
        (step.mcp.is_some() && (has_prompt || step.fire.is_some()), "`mcp` cannot be combined with `say` or `fire`"),
        (
            has_prompt && step.fire.is_some_and(|event| !matches!(event, Fire::Prompt | Fire::Task | Fire::Subagent)),
            "`say` goes with no `fire`, or with `fire = \"prompt\"`, `\"task\"` or `\"subagent\"`",
        ),
        (step.fire == Some(Fire::Tool) && step.tool.is_none(), "`fire = \"tool\"` needs `tool`"),
        (step.killed && (step.fire.is_none() || step.wait_ms() == 0), "`killed` needs `fire`, and a fault that hangs"),
        (step.in_review && step.session.is_none(), "`in_review` needs a `session` of its own"),
        (
            step.tools.is_some() && (has_prompt || step.fire.is_some() || step.mcp.is_some()),
            "`tools` cannot be combined with `say`, `fire` or `mcp`",
        ),
        (
            (step.call.is_some() || step.chat.is_some() || step.no_rollout || step.no_project)
                && (!has_prompt || step.fire.is_some()),
            "`call`, `chat`, `no_project` and `no_rollout` need a whole turn: `say` without `fire`",
        ),
        (step.call.is_some() && step.tool.is_some(), "a turn has a `tool` or a `call`, not both"),
        (
            step.follow.is_some()
                && (!has_prompt || step.fire.is_some() || step.together || scenario.memories.is_empty()),
            "`follow` needs a whole turn without `together`, and a memory that can be the fact's parent",
        ),
        (
            step.follow.is_none() && step.checks().any(|check| check.get_ref().needs_follow()),
            "`commands-valid`, `commands-allowed` and `followed` need `follow`",
        ),
        (step.stdin.is_some() && step.fire.is_none(), "`stdin` needs `fire`"),
        (
            !has_prompt && (step.image || step.pad_to.is_some() || !step.more_parts.is_empty()),
            "`image`, `pad_to` and `more_parts` need `say`",
        ),
        (
            step.tool.is_some() && step.fire != Some(Fire::Tool) && (!has_prompt || step.fire.is_some()),
            "`tool` needs a whole turn, which is `say` without `fire`, or `fire = \"tool\"`",
        ),
        (
            step.pad_to > Some(MAX_PADDING) || step.grow_log_to > Some(MAX_PADDING as u64),
            "`pad_to` and `grow_log_to` are at most 4194304",
        ),
        (step.config_saved.is_some() && step.config.is_none(), "`config_saved` needs `config`"),
        (step.move_to.is_some() && step.machine.is_some(), "a step has either `move_to` or `machine`"),
        (step.move_to.as_ref().is_some_and(|name| !is_folder_name(name)), "`move_to` is the name of one folder"),
        (step.together && shares_session, "`together` needs a step before it, and a `session` other than that step's"),
        (
            step.together && changes_setup,
            "a step with `together` shares the engine, faults and config of the step before",
        ),
        (
            step.waives.iter().any(|rule| !Rule::INVARIANTS.contains(rule)),
            "`waives` takes only the `hook.*` rules that are judged on every step",
        ),
        (step.expect.values().any(Vec::is_empty), "each rule under `expect` needs at least one check"),
        (
            step.name.as_deref().is_some_and(|name| scenario.step_named(name) != Some(index)),
            "an earlier step has this `name`",
        ),
    ];
    mistakes.into_iter().find(|(is_made, _)| *is_made).map(|(_, message)| message)
}

fn is_folder_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(['/', '\0']) && !name.starts_with('.')
}

fn check_mistake(scenario: &Scenario, index: usize, check: &Check) -> Option<String> {
    use Check::{Captured, Committed, Hidden, Recalled, Scores, Served, Shown, TitlesOnly};
    if let Some(name) = check.memories().iter().find(|name| !scenario.memories.contains_key(*name)) {
        let hint = suggestion(name, scenario.memories.keys().map(String::as_str));
        return Some(format!("no memory is named `{name}`{hint}"));
    }
    let needs_memories = matches!(check, Recalled(_) | Shown(_) | Hidden(_) | TitlesOnly(_) | Scores(_) | Served(_));
    if needs_memories && check.memories().is_empty() {
        return Some("this check needs at least one memory".to_owned());
    }
    if let Captured(texts) | Committed(texts) = check
        && (texts.is_empty() || texts.iter().any(String::is_empty))
    {
        return Some("this check needs at least one text, and no empty one".to_owned());
    }
    let earlier: Vec<&str> = scenario.steps().take(index).filter_map(|step| step.name.as_deref()).collect();
    let unknown = check.earlier_steps().into_iter().find(|name| !earlier.contains(name))?;
    Some(format!("no earlier step is named `{unknown}`{}", suggestion(unknown, earlier)))
}
