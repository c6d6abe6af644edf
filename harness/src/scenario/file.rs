//! A parsed scenario file, checked for the mistakes that its types cannot catch.

use std::ops::Range;

use super::{Check, Fire, Scenario, Step};
use crate::model::{Feature, Need, Rule};
use crate::text::{self, FileError, TomlFile};

const MAX_STEPS: usize = 200;
const MAX_PADDING: usize = 4 << 20;

#[derive(Debug, Clone)]
pub struct ScenarioFile {
    pub id: String,
    pub source: TomlFile,
    pub scenario: Scenario,
}

impl ScenarioFile {
    pub fn parse(id: String, source: TomlFile) -> Result<Self, FileError> {
        let scenario = source.parse()?;
        match first_mistake(&scenario) {
            Some((span, mistake)) => Err(source.error(span, mistake)),
            None => Ok(Self { id, source, scenario }),
        }
    }

    /// A scenario that was made in memory, as the file that it would be.
    pub fn of(id: &str, scenario: &Scenario) -> Result<Self, FileError> {
        let mut source = TomlFile { name: format!("{id}.toml"), text: String::new() };
        source.text = super::write::to_text(scenario).map_err(|cause| source.error(0..0, cause))?;
        Self::parse(id.to_owned(), source)
    }

    /// What it declares that it needs, and what its steps imply.
    pub fn needs(&self) -> Vec<Need> {
        let mut needs = self.scenario.needs.clone();
        needs.extend(self.scenario.config_place.map(Need::ConfigPlace));
        for step in self.scenario.steps() {
            let way = if step.tools.is_some() { Feature::OpenApi } else { Feature::Turns };
            needs.push(if step.mcp.is_some() { Need::Mcp } else { Need::Host(way) });
            needs.extend(step.call.as_ref().map(|_| Need::Host(Feature::LoneEvents)));
            needs.extend(step.no_rollout.then_some(Need::Host(Feature::Rollout)));
            needs.extend(step.chat.as_ref().map(|_| Need::Host(Feature::Chats)));
            needs.extend(step.fire.map(|_| Need::Host(Feature::LoneEvents)));
            needs.extend((step.image || !step.more_parts.is_empty()).then_some(Need::Host(Feature::PromptParts)));
            needs.extend(step.config_saved.map(|_| Need::ConfigFile));
            needs.extend(step.lower_config.as_ref().map(|_| Need::ConfigPlaces));
            needs.extend(step.engine.at.iter().flatten().copied().map(Need::EngineAt));
            needs.extend(
                step.control.iter().filter_map(|check| check.get_ref().control_rule()).flat_map(|rule| rule.needs()),
            );
        }
        needs
    }
}

fn first_mistake(scenario: &Scenario) -> Option<(Range<usize>, String)> {
    if scenario.steps.is_empty() || scenario.steps.len() > MAX_STEPS {
        return Some((0..0, format!("a scenario has 1 to {MAX_STEPS} `[[step]]` tables")));
    }
    if scenario.config_place == Some(0) {
        return Some((0..0, "`config_place` counts from 1".to_owned()));
    }
    if scenario.memories.values().any(|memory| memory.repeat_to > Some(MAX_PADDING)) {
        return Some((0..0, format!("`repeat_to` is at most {MAX_PADDING}")));
    }
    scenario.steps.iter().enumerate().find_map(|(index, spanned)| {
        let step = spanned.get_ref();
        let in_step = step_mistake(scenario, index, step).map(|mistake| (spanned.span(), mistake.to_owned()));
        let silent_control = step.control.as_ref().filter(|check| check.get_ref().control_rule().is_none());
        let in_control = silent_control.map(|check| {
            let allowed = "`recalled`, `at-most-hits`, `stored`, `reminded`, `served`, `logged`, `captured`, `hears`, `tools-reach` or `injected = true`";
            (check.span(), format!("a control must show that something happened: {allowed}"))
        });
        let in_check =
            || step.checks().find_map(|check| Some((check.span(), check_mistake(scenario, index, check.get_ref())?)));
        in_step.or(in_control).or_else(in_check)
    })
}

fn step_mistake(scenario: &Scenario, index: usize, step: &Step) -> Option<&'static str> {
    let speaks = step.say.is_some();
    let plain_name = |name: &String| !name.is_empty() && !name.contains(['/', '\0']) && !name.starts_with('.');
    let shares_session = step.session.is_none()
        || scenario.steps().take(index).last().is_none_or(|before| before.session == step.session);
    let changes_world =
        step.engine != Default::default() || !step.faults.is_empty() || step.config.is_some() || step.move_to.is_some();
    let mistakes = [
        (
            !speaks && step.fire.is_none() && step.mcp.is_none() && step.tools.is_none() && step.start.is_none(),
            "a step needs `say`, `fire`, `mcp`, `tools` or `start`",
        ),
        (step.mcp.is_some() && (speaks || step.fire.is_some()), "`mcp` cannot be combined with `say` or `fire`"),
        (
            speaks && step.fire.is_some_and(|event| event != Fire::Prompt),
            "`say` goes with no `fire`, or with `fire = \"prompt\"`",
        ),
        (
            step.tools.is_some() && (speaks || step.fire.is_some() || step.mcp.is_some()),
            "`tools` cannot be combined with `say`, `fire` or `mcp`",
        ),
        (
            (step.call.is_some() || step.chat.is_some() || step.no_rollout) && (!speaks || step.fire.is_some()),
            "`call`, `chat` and `no_rollout` need a whole turn: `say` without `fire`",
        ),
        (step.call.is_some() && step.tool.is_some(), "a turn has a `tool` or a `call`, not both"),
        (step.stdin.is_some() && step.fire.is_none(), "`stdin` needs `fire`"),
        (
            !speaks && (step.image || step.pad_to.is_some() || !step.more_parts.is_empty()),
            "`image`, `pad_to` and `more_parts` need `say`",
        ),
        (step.tool.is_some() && (!speaks || step.fire.is_some()), "`tool` needs a whole turn: `say` without `fire`"),
        (
            step.pad_to > Some(MAX_PADDING) || step.grow_log_to > Some(MAX_PADDING as u64),
            "`pad_to` and `grow_log_to` are at most 4194304",
        ),
        (step.config_saved.is_some() && step.config.is_none(), "`config_saved` needs `config`"),
        (step.move_to.as_ref().is_some_and(|name| !plain_name(name)), "`move_to` is the name of one folder"),
        (step.together && shares_session, "`together` needs a step before it, and a `session` other than that step's"),
        (
            step.together && changes_world,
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
    mistakes.into_iter().find_map(|(made, mistake)| made.then_some(mistake))
}

fn check_mistake(scenario: &Scenario, index: usize, check: &Check) -> Option<String> {
    if let Some(name) = check.memories().iter().find(|name| !scenario.memories.contains_key(*name)) {
        let hint = text::suggestion(name, scenario.memories.keys().map(String::as_str));
        return Some(format!("no memory is named `{name}`{hint}"));
    }
    if matches!(check, Check::Recalled(names) | Check::Shown(names) | Check::Hidden(names) | Check::TitlesOnly(names) | Check::Scores(names) | Check::Served(names) if names.is_empty())
    {
        return Some("this check needs at least one memory".to_owned());
    }
    if matches!(check, Check::Captured(texts) | Check::Committed(texts) if texts.is_empty() || texts.contains(&String::new()))
    {
        return Some("this check needs at least one text, and no empty one".to_owned());
    }
    let earlier: Vec<&str> = scenario.steps().take(index).filter_map(|step| step.name.as_deref()).collect();
    let unknown = check.earlier_steps().into_iter().find(|name| !earlier.contains(name))?;
    Some(format!("no earlier step is named `{unknown}`{}", text::suggestion(unknown, earlier)))
}
