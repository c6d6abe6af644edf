//! The memory tools that a plugin teaches: whether its MCP server has them, and whether its tool hooks allow them.

use super::follow::{Lesson, ScriptedModel};
use super::mentions::tools_in;
use crate::model::ModelCommand;
use crate::play::PlayError;
use crate::scenario::{ToolStep, ToolUse};

impl ScriptedModel<'_> {
    /// Checks each taught tool against the `served` ones, and sends the everyday ones through the tool hooks.
    pub fn try_tools(
        &mut self,
        lessons: &[Lesson],
        served: &[String],
        plugin_name: &str,
        fact: &str,
    ) -> Result<Vec<ModelCommand>, PlayError> {
        let mut records: Vec<ModelCommand> = Vec::new();
        for lesson in lessons {
            for tool in tools_in(&lesson.text) {
                if records.iter().any(|record| record.taught.as_ref() == Some(&tool)) {
                    continue;
                }
                let mut record = ModelCommand { place: lesson.place.clone(), ..ModelCommand::default() };
                if !served.contains(&tool) {
                    record.mistake = Some("the plugin's MCP server has no such tool".to_owned());
                } else if let Some(input) = self.input_of(&tool, fact) {
                    let input = input.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
                    let call = ToolUse { name: format!("mcp__{plugin_name}__{tool}"), input };
                    record.denial = self.session.denial_of(&ToolStep::Named(call))?;
                }
                records.push(ModelCommand { taught: Some(tool), ..record });
            }
        }
        Ok(records)
    }

    /// Returns the arguments of a tool that a model uses by itself.
    fn input_of<'a>(&'a self, tool: &str, fact: &'a str) -> Option<Vec<(&'static str, &'a str)>> {
        match tool {
            "memory_recall" => Some(vec![("query", fact)]),
            "memory_show" => Some(vec![("id", self.parent)]),
            "memory_remember" => {
                Some(vec![("content", fact), ("title", fact), ("importance", "important"), ("parent", self.parent)])
            }
            _ => None,
        }
    }
}
