//! The hook declarations that most hosts share: `{"<Event>": [{"matcher": .., "hooks": [handler]}]}`.
//!
//! Hosts differ in which handlers they accept and in how much one bad handler costs; a [`Grammar`] says both.

use std::path::Path;

use serde_json::Value;

use super::files::{self, Bom, Object};
use super::matcher;
use crate::host::Unknowns;
use crate::model::{Event, Hook, LoadedPlugin};

pub const DEFAULT_FILE: &str = "hooks/hooks.json";

/// The events that the hosts of this format have beside those that scenarios fire.
const COMMON_EVENTS: &[&str] = &[
    "SessionEnd",
    "PostToolUse",
    "PostToolUseFailure",
    "PermissionRequest",
    "PreCompact",
    "PostCompact",
    "SubagentStart",
    "SubagentStop",
    "StopFailure",
    "Notification",
];

pub struct Grammar<'a> {
    /// Every event that the host has, where that is known.
    pub events: Option<&'a [&'a str]>,
    pub fault_costs: Cost,
    pub bom: Bom,
    /// Fills in a hook from its handler and group. `Ok(false)` is a valid handler that runs no command.
    pub handler: &'a dyn Fn(&mut Hook, &Object, &Object) -> Result<bool, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    Handler,
    Group,
    File,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wrapper {
    Required,
    Optional,
}

impl Grammar<'_> {
    /// Adds what a manifest's `hooks` holds: a path, or an inline map of events.
    pub fn add_declared(
        &self,
        plugin: &mut LoadedPlugin,
        root: &Path,
        declared: &Value,
        file_wrapper: Wrapper,
        unknowns: &Unknowns,
    ) {
        match declared {
            Value::String(file) => self.add_file(plugin, root, file, file_wrapper),
            Value::Object(inline)
                if inline.contains_key("hooks")
                    && unknowns.assumes_worst("whether inline hooks may have an outer `hooks` object") =>
            {
                plugin
                    .dropped_hooks
                    .push("the manifest's `hooks` holds another `hooks`, not a map of events".to_owned())
            }
            Value::Object(inline) => self.add_document(plugin, &plugin.manifest.clone(), inline, Wrapper::Optional),
            _ => plugin.dropped_hooks.push("the manifest's `hooks` is neither a path nor a map of events".to_owned()),
        }
    }

    /// Adds the hooks of a file, or notes why it is dropped.
    pub fn add_file(&self, plugin: &mut LoadedPlugin, root: &Path, file: &str, wrapper: Wrapper) {
        let Some(plain) = files::inside(root, file).map(|path| path.display().to_string()) else {
            return plugin.dropped_hooks.push(format!("`{file}` is outside the plugin, so its hooks are dropped"));
        };
        match files::object_with(root, &plain, self.bom) {
            Ok(document) => self.add_document(plugin, &plain, &document, wrapper),
            Err(why) => plugin.dropped_hooks.push(format!("{why}, so its hooks are dropped")),
        }
    }

    pub fn add_document(&self, plugin: &mut LoadedPlugin, file: &str, document: &Object, wrapper: Wrapper) {
        let events = match (document.get("hooks").and_then(Value::as_object), wrapper) {
            (Some(events), _) => events,
            (None, Wrapper::Optional) => document,
            (None, Wrapper::Required) => {
                return plugin
                    .dropped_hooks
                    .push(format!("`{file}` lacks the outer `hooks` object, so its hooks are dropped"));
            }
        };
        let (mut hooks, mut faults) = (Vec::new(), Vec::new());
        // Keys such as `description` or `$schema` declare no hook, so none is lost with them.
        let declares_hooks = |(name, groups): &(&String, &Value)| groups.is_array() || Event::named(name).is_some();
        for (name, groups) in events.iter().filter(declares_hooks) {
            if self.is_unknown(name) {
                plugin.dropped_hooks.push(format!("`{file}`: the host has no event `{name}`"));
                continue;
            }
            match groups.as_array() {
                Some(groups) => {
                    groups.iter().for_each(|group| self.read_group(file, name, group, &mut hooks, &mut faults))
                }
                None => faults.push(format!("{name} is not a list of groups")),
            }
        }
        let cost = match self.fault_costs {
            Cost::Handler => "that hook",
            Cost::Group => "its whole group",
            Cost::File => "every hook of the file",
        };
        plugin.dropped_hooks.extend(faults.iter().map(|fault| format!("`{file}`: {fault}, so the host drops {cost}")));
        if faults.is_empty() || self.fault_costs != Cost::File {
            for (name, hook) in hooks {
                // Where the host's events are not all known, a list under a made-up name is no hook.
                if self.events.is_some() || Event::named(&name).is_some() || COMMON_EVENTS.contains(&name.as_str()) {
                    plugin.add_hook(&name, hook);
                }
            }
        }
    }

    /// Where the host's list is not known, only a misspelling of an event that we play is surely unknown.
    fn is_unknown(&self, name: &str) -> bool {
        let misspelt = |event: Event| {
            strsim::osa_distance(&event.name().to_lowercase(), &name.to_lowercase().replace('_', "")) <= 1
        };
        match self.events {
            Some(events) => !events.contains(&name),
            None => Event::named(name).is_none() && Event::ALL.into_iter().any(misspelt),
        }
    }

    fn read_group(
        &self,
        file: &str,
        name: &str,
        group: &Value,
        hooks: &mut Vec<(String, Hook)>,
        faults: &mut Vec<String>,
    ) {
        let Some((group, handlers)) = group.as_object().zip(group.get("hooks").and_then(Value::as_array)) else {
            return faults.push(format!("a {name} group has no `hooks` list"));
        };
        if let Some(Err(why)) = group.get("matcher").filter(|declared| !declared.is_null()).map(matcher::check) {
            return faults.push(format!("in a {name} group, {why}"));
        }
        let (hooks_before, faults_before) = (hooks.len(), faults.len());
        for handler in handlers {
            let mut hook = Hook {
                event: Event::named(name).unwrap_or_default(),
                matcher: files::string(group, "matcher").map(str::to_owned),
                file: file.to_owned(),
                ..Hook::default()
            };
            let read = handler
                .as_object()
                .ok_or("it is not an object".to_owned())
                .and_then(|handler| (self.handler)(&mut hook, handler, group));
            match read {
                Ok(true) => hooks.push((name.to_owned(), hook)),
                Ok(false) => {}
                Err(why) => faults.push(format!("in a {name} hook, {why}")),
            }
        }
        if self.fault_costs == Cost::Group && faults.len() > faults_before {
            hooks.truncate(hooks_before);
        }
    }
}

/// Reads `type` and `command`. Returns false for one of `other_types`, which run no command.
pub fn read_command(hook: &mut Hook, handler: &Object, other_types: &[&str]) -> Result<bool, String> {
    match files::string(handler, "type") {
        Some("command") => read_program(hook, handler).map(|()| true),
        Some(other) if other_types.contains(&other) => Ok(false),
        _ => Err("`type` is not `command`".to_owned()),
    }
}

pub fn read_program(hook: &mut Hook, handler: &Object) -> Result<(), String> {
    let command = files::string(handler, "command").filter(|command| !command.trim().is_empty());
    hook.command = command.ok_or("`command` is not a non-empty string")?.to_owned();
    Ok(())
}

/// `timeout` in whole seconds within `range`, as milliseconds.
pub fn whole_timeout(handler: &Object, range: std::ops::RangeInclusive<u64>, default: u64) -> Result<u64, String> {
    let Some(given) = handler.get("timeout") else { return Ok(default * 1000) };
    let seconds = files::whole_number(given).filter(|seconds| range.contains(seconds));
    let wrong =
        || format!("`timeout` is {given}, not a whole number of seconds from {} to {}", range.start(), range.end());
    seconds.map(|seconds| seconds * 1000).ok_or_else(wrong)
}

/// A positive number under `key`, times `unit_ms`.
pub fn any_timeout(handler: &Object, key: &str, unit_ms: f64) -> Result<Option<u64>, String> {
    let read = |given: &Value| {
        let positive = given.as_f64().filter(|number| *number > 0.0);
        positive.map(|number| (number * unit_ms) as u64).ok_or(format!("`{key}` is {given}, not a positive number"))
    };
    handler.get(key).map(read).transpose()
}

/// For hosts to which such a handler is no fault.
pub fn has_blank_command(handler: &Object) -> bool {
    files::string(handler, "command").is_some_and(|command| command.trim().is_empty())
}

/// For hosts that refuse any other type.
pub fn flag(handler: &Object, key: &str) -> Result<bool, String> {
    handler.get(key).map_or(Some(false), Value::as_bool).ok_or(format!("`{key}` is neither `true` nor `false`"))
}

pub fn is_true(object: &Object, key: &str) -> bool {
    object.get(key) == Some(&Value::Bool(true))
}

pub fn string_list(handler: &Object, key: &str) -> Option<Vec<String>> {
    Some(files::strings(handler.get(key)?)?.into_iter().map(str::to_owned).collect())
}
