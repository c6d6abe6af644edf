//! A scenario together with its id and the file that it came from.

use super::mistakes::first_mistake;
use super::{Fire, Scenario, Start, Step};
use crate::model::{Feature, Need};
use crate::text::{FileError, TomlFile};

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

    /// Makes the file for a scenario that was built in memory.
    pub fn of(id: &str, scenario: &Scenario) -> Result<Self, FileError> {
        let mut source = TomlFile { name: format!("{id}.toml"), text: String::new() };
        source.text = super::write::to_text(scenario).map_err(|cause| source.error(0..0, cause))?;
        Self::parse(id.to_owned(), source)
    }

    /// Returns the file with each `{name}` of its `draw` table replaced by the text that `seed` gives it.
    pub fn drawn(&self, seed: u64) -> Result<Self, FileError> {
        if self.scenario.draw.is_empty() {
            return Ok(self.clone());
        }
        let mut source = self.source.clone();
        for (name, draw) in &self.scenario.draw {
            // A JSON string is also a valid TOML string.
            let quoted = serde_json::Value::from(draw.text(name, seed)).to_string();
            source.text = source.text.replace(&format!("{{{name}}}"), &quoted[1..quoted.len() - 1]);
        }
        Self::parse(self.id.clone(), source)
    }

    /// Returns what host and plugin must offer: the needs that the file declares, and those that follow from its steps.
    pub fn needs(&self) -> Vec<Need> {
        let mut needs = self.scenario.needs.clone();
        needs.extend(self.scenario.config_place.map(Need::ConfigPlace));
        needs.extend(self.scenario.steps().flat_map(needs_of));
        needs
    }
}

fn needs_of(step: &Step) -> Vec<Need> {
    let mut needs = Vec::new();
    if step.mcp.is_some() {
        needs.push(Need::Mcp);
    } else if step.tools.is_some() {
        needs.push(Need::Host(Feature::OpenApi));
    } else {
        needs.push(Need::Host(Feature::Turns));
    }
    if step.call.is_some() || step.fire.is_some() || step.in_review {
        needs.push(Need::Host(Feature::LoneEvents));
    }
    if matches!(step.start, Some(Start::Compact | Start::Clear)) {
        needs.push(Need::Host(Feature::RestartsSession));
    }
    if step.fire == Some(Fire::Task) {
        needs.push(Need::Host(Feature::TaskNotifications));
    }
    if step.fire == Some(Fire::Subagent) {
        needs.push(Need::Host(Feature::Subagents));
    }
    if step.follow.is_some() {
        needs.push(Need::Rsrs);
    }
    if step.no_rollout {
        needs.push(Need::Host(Feature::Rollout));
    }
    if step.no_project {
        needs.push(Need::Host(Feature::OptionalProject));
    }
    if step.chat.is_some() {
        needs.push(Need::Host(Feature::Chats));
    }
    if step.image || !step.more_parts.is_empty() {
        needs.push(Need::Host(Feature::PromptParts));
    }
    if step.config_saved.is_some() {
        needs.push(Need::ConfigFile);
    }
    if step.lower_config.is_some() {
        needs.push(Need::ConfigPlaces);
    }
    for place in step.engine.at.iter().flatten() {
        needs.push(Need::EngineAt(*place));
    }
    if let Some(control) = &step.control
        && let Some(rule) = control.get_ref().control_rule()
    {
        needs.extend(rule.needs());
    }
    needs
}
