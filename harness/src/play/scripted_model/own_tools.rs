//! What the scripted model does with the tools that a plugin defines itself: it searches, reads, and stores a fact.

use super::follow::{Lesson, title_of};
use super::mentions::identifiers_in;
use super::tool_arguments::{Wish, fill};
use super::tool_purpose::{Purpose, purpose_of_name, purposes_of, words_of};
use crate::engine::Engine;
use crate::model::{ModelCommand, OfferedTool, Operation, OwnToolCall, Seen, Source, StepRecord};
use crate::play::{PlayError, Session};
use crate::text::quote;

/// The words that make a name with a verb the name of a memory tool, whatever the plugin's other tools are called.
const MEMORY_WORDS: [&str; 3] = ["memory", "respire", "rsrs"];

pub struct ToolCaller<'a> {
    pub session: &'a mut dyn Session,
    pub engine: &'a mut dyn Engine,
    /// The record of the turn that offered the tools. It gets the text that the tools return.
    pub record: &'a mut StepRecord,
    /// The id of a memory that exists.
    pub parent: &'a str,
}

/// Returns a mistake for each tool that the lessons name and the model is not offered.
pub fn missing_tools(lessons: &[Lesson], offered: &[OfferedTool]) -> Vec<ModelCommand> {
    let families: Vec<String> = offered.iter().filter_map(|tool| family_of(&tool.name)).collect();
    let is_known =
        |name: &str| offered.iter().any(|tool| tool.name == name || !tool.parameters["properties"][name].is_null());
    let mut mistakes = Vec::new();
    for lesson in lessons {
        for name in identifiers_in(&lesson.text) {
            let Some(family) = family_of(&name) else { continue };
            if !is_known(&name) && (MEMORY_WORDS.contains(&family.as_str()) || families.contains(&family)) {
                mistakes.push(ModelCommand {
                    taught: Some(name),
                    place: lesson.place.clone(),
                    mistake: Some("the host offers the model no such tool".to_owned()),
                    ..ModelCommand::default()
                });
            }
        }
    }
    mistakes
}

/// Returns what is left of a name without the verb at its end or start, such as `notes` for `notes_save`.
fn family_of(name: &str) -> Option<String> {
    let words = words_of(name);
    let (_, rest) =
        [words.split_last()?, words.split_first()?].into_iter().find(|(word, _)| purpose_of_name(word).is_some())?;
    Some(rest.join("_"))
}

impl ToolCaller<'_> {
    /// Searches and reads with the offered tools. If `must_write` is true, then stores `fact` with one of them.
    pub fn follow(&mut self, fact: &str, must_write: bool, names_parent: bool) -> Result<Vec<ModelCommand>, PlayError> {
        let mut records = Vec::new();
        if fact.is_empty() {
            return Ok(records);
        }
        let tools = self.record.observed.offered.clone();
        let title = title_of(fact);
        let parent = self.parent;
        // A model reads before it writes, and a tool may insist on that.
        for (purpose, text, id) in [(Purpose::Search, title.as_str(), None), (Purpose::Read, parent, Some(parent))] {
            for tool in tools.iter().filter(|tool| purposes_of(tool).contains(&purpose)) {
                let call = self
                    .call_until(tool, &Wish { purpose, text, title: &title, id }, |call| failure_of(call).is_none())?;
                // A plugin may have tools that have nothing to do with memory, and that fail on these arguments.
                let is_about_memory = !call.engine_calls.is_empty() || names_memory(tool) || self.is_taught(tool);
                let mistake = if is_about_memory && !call.guessed { failure_of(&call) } else { None };
                records.push(ModelCommand { mistake, ..record_of(call) });
            }
        }
        if must_write {
            let wish = Wish { purpose: Purpose::Store, text: fact, title: &title, id: names_parent.then_some(parent) };
            if let Some(call) = self.store(&tools, &wish)? {
                records.push(ModelCommand { writes_fact: true, ..record_of(call) });
            }
        }
        Ok(records)
    }

    /// Tries the tools that may store a fact, the likeliest first, until one sends a write. Returns that call, or else
    /// the call of the likeliest tool.
    fn store(&mut self, tools: &[OfferedTool], wish: &Wish) -> Result<Option<OwnToolCall>, PlayError> {
        let stores = |tool: &OfferedTool| purposes_of(tool).contains(&Purpose::Store);
        let mut candidates: Vec<&OfferedTool> =
            tools.iter().filter(|tool| stores(tool) || purposes_of(tool).is_empty()).collect();
        candidates.sort_by_key(|tool| (is_for_diary(tool), !self.is_taught(tool), !stores(tool), !names_memory(tool)));
        let mut likeliest: Option<OwnToolCall> = None;
        for tool in candidates {
            // The diary is no way out when the tool for lasting facts does not work.
            if is_for_diary(tool) && likeliest.as_ref().is_some_and(|call| !call.may_be_unrelated) {
                break;
            }
            let mut call = self.call_until(tool, wish, sends_write)?;
            let is_for_memories = names_memory(tool) || self.is_taught(tool);
            call.may_be_unrelated = !(sends_write(&call) || stores(tool) && is_for_memories);
            if sends_write(&call) {
                return Ok(Some(call));
            }
            likeliest.get_or_insert(call);
        }
        Ok(likeliest)
    }

    fn is_taught(&self, tool: &OfferedTool) -> bool {
        self.record.context().contains(&tool.name)
    }

    /// Calls a tool with few arguments. If that has not `worked`, calls it again with all of them, as a model would.
    fn call_until(
        &mut self,
        tool: &OfferedTool,
        wish: &Wish,
        worked: fn(&OwnToolCall) -> bool,
    ) -> Result<OwnToolCall, PlayError> {
        let first = self.call(tool, wish, false)?;
        if worked(&first) || fill(tool, wish, true).arguments == first.arguments {
            return Ok(first);
        }
        self.call(tool, wish, true)
    }

    fn call(&mut self, tool: &OfferedTool, wish: &Wish, all_arguments: bool) -> Result<OwnToolCall, PlayError> {
        let filled = fill(tool, wish, all_arguments);
        let observed = self.session.call_own_tool(&tool.name, &filled.arguments)?;
        let result = observed.returned.unwrap_or_default();
        let engine_calls = self.engine.new_calls()?;
        // The step keeps the calls that met its faults, as the proof that those took effect.
        self.record.calls.extend(engine_calls.iter().filter(|call| call.fault.is_some()).cloned());
        let step = &mut self.record.observed;
        step.unsupported = step.unsupported.take().or(observed.unsupported);
        step.seen.push(Seen { source: Source::Tool, text: result.text.clone(), framed: result.text.clone() });
        Ok(OwnToolCall {
            name: tool.name.clone(),
            arguments: filled.arguments,
            guessed: filled.guessed,
            may_be_unrelated: false,
            result,
            engine_calls,
        })
    }
}

fn is_for_diary(tool: &OfferedTool) -> bool {
    words_of(&tool.name).iter().any(|word| ["diary", "journal", "trivial"].contains(&word.as_str()))
}

fn names_memory(tool: &OfferedTool) -> bool {
    let text = format!("{} {}", tool.name, tool.description).to_lowercase();
    ["memor", "respire", "rsrs", "recall", "remember", "记忆"].iter().any(|part| text.contains(part))
}

fn sends_write(call: &OwnToolCall) -> bool {
    call.engine_calls.iter().any(|call| call.operation == Operation::Store)
}

/// Returns why a call did not work, if the tool failed or the engine refused its command line.
fn failure_of(call: &OwnToolCall) -> Option<String> {
    if call.result.failed {
        return Some(format!("that tool fails: {}", quote(&call.result.text)));
    }
    let refused = call.engine_calls.last().filter(|call| call.is_usage_error())?;
    Some(format!("the engine refuses the arguments of {}", quote(&refused.request.join(" "))))
}

fn record_of(call: OwnToolCall) -> ModelCommand {
    let place = "the plugin's tools".to_owned();
    ModelCommand { taught: Some(call.name.clone()), place, call: Some(call), ..ModelCommand::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_like_a_tools_is_a_missing_tool() {
        let text = "<notes_store> Use notes_find, then `notes_keep` or save_memory. Never call notes_drop. Set recall_limit, \
                    see notes_add.md, and pass the user_query.";
        let offered = [OfferedTool { name: "notes_find".to_owned(), ..OfferedTool::default() }];
        let missing = missing_tools(&[Lesson { place: String::new(), text: text.to_owned() }], &offered);
        let names: Vec<_> = missing.into_iter().filter_map(|command| command.taught).collect();
        assert_eq!(names, ["notes_keep", "save_memory"]);
    }
}
