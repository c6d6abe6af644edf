//! The policy that decides which MCP tools are listed and can be called.

use serde_json::Value;

use super::tools::{Access, TOOLS, Tool};
use super::variables;
use crate::State;

/// The allow and deny lists, which the server reads once.
pub struct Policy {
    allow: Option<Vec<String>>,
    deny: Option<Vec<String>>,
}

impl Policy {
    pub fn from_variables() -> Result<Policy, String> {
        Ok(Policy { allow: names("MCP_ALLOW")?, deny: names("MCP_DENY")? })
    }

    pub fn listing(&self, state: State) -> Value {
        TOOLS.iter().filter(|tool| self.enables(tool, state)).map(Tool::describe).collect()
    }

    /// Returns the tool that a call names, or the reason why the call is refused.
    pub fn admit(&self, name: &str, arguments: &Value, state: State) -> Result<&'static Tool, String> {
        let find = |name: &str| TOOLS.iter().find(|tool| tool.name == name);
        let tool = find(name).ok_or_else(|| format!("Unknown MCP tool: {name}"))?;
        if !self.enables(tool, state) {
            return Err(format!("MCP tool disabled: {name}"));
        }
        let merges = name == "memory_remember" && arguments["merge_ids"].as_str().is_some_and(|ids| !ids.is_empty());
        if merges && !find("memory_forget").is_some_and(|forget| self.enables(forget, state)) {
            return Err("MCP merge requires memory_forget permission".into());
        }
        Ok(tool)
    }

    fn enables(&self, tool: &Tool, state: State) -> bool {
        let named = |list: &[String]| list.iter().any(|name| name == tool.name);
        let all = |list: &[String]| list.iter().any(|name| is_wildcard(name));
        let by_default = tool.access != Access::OptIn;
        let allowed = self.allow.as_deref().map_or(by_default, |list| named(list) || (by_default && all(list)));
        let denied = self.deny.as_deref().is_some_and(|list| named(list) || all(list));
        let fits_mode = match state {
            State::Off => tool.name == "memory_status",
            State::ReadOnly => tool.access == Access::Read,
            _ => true,
        };
        allowed && !denied && fits_mode
    }
}

fn is_wildcard(name: &str) -> bool {
    matches!(name, "all" | "*")
}

/// Reads a list of tool names from an environment variable. An unknown name is an error.
fn names(variable: &str) -> Result<Option<Vec<String>>, String> {
    let known = |name: &str| {
        if is_wildcard(name) || TOOLS.iter().any(|tool| tool.name == name) {
            Ok(name.to_owned())
        } else {
            Err(format!("RSRS_{variable} names an unknown tool: {name:?}"))
        }
    };
    let list = variables::get(variable).or_else(|| variables::get(&format!("{variable}_TOOLS")));
    list.map(|list| list.split(',').map(str::trim).map(known).collect()).transpose()
}
