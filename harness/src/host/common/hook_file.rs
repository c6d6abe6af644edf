//! The hook declarations that most hosts share: `{"<Event>": [{"matcher": .., "hooks": [handler]}]}`.
//!
//! Hosts differ in which handlers they accept, and in what they drop when one handler is invalid. A [`Grammar`]
//! describes both for one host.

use std::path::Path;

use serde_json::Value;

use super::files::{self, Bom, Object};
use super::matcher;
use crate::host::Unknowns;
use crate::model::{Event, Hook, LoadedPlugin};

pub const DEFAULT_FILE: &str = "hooks/hooks.json";

/// The events that hosts with this format have, in addition to the events of a turn.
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

/// One host's rules for hook declarations.
pub struct Grammar<'a> {
    /// All events of the host, or `None` if the full list is not known.
    pub events: Option<&'a [&'a str]>,
    pub drop_on_error: DropScope,
    pub bom: Bom,
    pub inline_wrapper: InlineWrapper,
    /// Fills in a hook from its handler and its group. It returns `Ok(false)` for a valid handler that runs no command.
    pub handler: &'a dyn Fn(&mut Hook, &Object, &Object) -> Result<bool, String>,
}

/// What a host drops when one handler is invalid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DropScope {
    Handler,
    Group,
    File,
}

/// Whether a hook file must have its events inside an outer `hooks` object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wrapper {
    Required,
    Optional,
}

/// What a host does when the hooks in a manifest are inside a second `hooks` object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InlineWrapper {
    Accepted,
    Rejected,
    Unknown,
}

impl Grammar<'_> {
    /// Adds the hooks from the `hooks` value of a manifest. The value is a path or an inline map of events.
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
            Value::Object(inline) if inline.contains_key("hooks") && self.rejects_inline_wrapper(unknowns) => plugin
                .dropped_hooks
                .push("the manifest's `hooks` holds another `hooks`, not a map of events".to_owned()),
            Value::Object(inline) => self.add_document(plugin, &plugin.manifest.clone(), inline, Wrapper::Optional),
            _ => plugin.dropped_hooks.push("the manifest's `hooks` is neither a path nor a map of events".to_owned()),
        }
    }

    fn rejects_inline_wrapper(&self, unknowns: &Unknowns) -> bool {
        match self.inline_wrapper {
            InlineWrapper::Accepted => false,
            InlineWrapper::Rejected => true,
            InlineWrapper::Unknown => unknowns.assumes_worst("whether inline hooks may have an outer `hooks` object"),
        }
    }

    /// Adds the hooks of a file, or records why the host drops the file.
    pub fn add_file(&self, plugin: &mut LoadedPlugin, root: &Path, file: &str, wrapper: Wrapper) {
        let Some(path) = files::inside(root, file).map(|path| path.display().to_string()) else {
            plugin.dropped_hooks.push(format!("`{file}` is outside the plugin, so its hooks are dropped"));
            return;
        };
        match files::object_with(root, &path, self.bom) {
            Ok(document) => self.add_document(plugin, &path, &document, wrapper),
            Err(why) => plugin.dropped_hooks.push(format!("{why}, so its hooks are dropped")),
        }
    }

    /// Adds the hooks of a parsed hook file, and records each one that the host drops.
    pub fn add_document(&self, plugin: &mut LoadedPlugin, file: &str, document: &Object, wrapper: Wrapper) {
        let events = match (document.get("hooks").and_then(Value::as_object), wrapper) {
            (Some(events), _) => events,
            (None, Wrapper::Optional) => document,
            (None, Wrapper::Required) => {
                plugin.dropped_hooks.push(format!("`{file}` lacks the outer `hooks` object, so its hooks are dropped"));
                return;
            }
        };
        let mut hooks = Vec::new();
        let mut errors = Vec::new();
        // Keys such as `description` or `$schema` declare no hook, so they are not reported as dropped.
        let declares_hooks = |(name, groups): &(&String, &Value)| groups.is_array() || Event::named(name).is_some();
        for (name, groups) in events.iter().filter(declares_hooks) {
            if self.is_unknown(name) {
                plugin.dropped_hooks.push(format!("`{file}`: the host has no event `{name}`"));
                continue;
            }
            match groups.as_array() {
                Some(groups) => {
                    for group in groups {
                        self.read_group(file, name, group, &mut hooks, &mut errors);
                    }
                }
                None => errors.push(format!("{name} is not a list of groups")),
            }
        }
        let dropped = match self.drop_on_error {
            DropScope::Handler => "that hook",
            DropScope::Group => "its whole group",
            DropScope::File => "every hook of the file",
        };
        plugin
            .dropped_hooks
            .extend(errors.iter().map(|error| format!("`{file}`: {error}, so the host drops {dropped}")));
        if errors.is_empty() || self.drop_on_error != DropScope::File {
            for (name, hook) in hooks {
                // If the host's events are not all known, a list under an unfamiliar name does not count as hooks.
                if self.events.is_some() || Event::named(&name).is_some() || COMMON_EVENTS.contains(&name.as_str()) {
                    plugin.add_hook(&name, hook);
                }
            }
        }
    }

    /// Whether the host certainly has no event `name`. Without a full list of events, that is certain only for a
    /// misspelling of an event that scenarios fire.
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
        errors: &mut Vec<String>,
    ) {
        let Some((group, handlers)) = group.as_object().zip(group.get("hooks").and_then(Value::as_array)) else {
            errors.push(format!("a {name} group has no `hooks` list"));
            return;
        };
        if let Some(Err(why)) = group.get("matcher").filter(|declared| !declared.is_null()).map(matcher::check) {
            errors.push(format!("in a {name} group, {why}"));
            return;
        }
        let hooks_before = hooks.len();
        let errors_before = errors.len();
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
                Err(why) => errors.push(format!("in a {name} hook, {why}")),
            }
        }
        if self.drop_on_error == DropScope::Group && errors.len() > errors_before {
            hooks.truncate(hooks_before);
        }
    }
}

/// Reads `type` and `command`. Returns false if the type is one of `other_types`, which run no command.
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
    let for_windows = files::string(handler, "commandWindows").or(files::string(handler, "command_windows"));
    hook.windows_command = for_windows.map(str::to_owned);
    Ok(())
}

/// Reads `timeout`, which must be whole seconds within `range`, and returns milliseconds.
pub fn timeout_in_range(handler: &Object, range: std::ops::RangeInclusive<u64>, default: u64) -> Result<u64, String> {
    let Some(given) = handler.get("timeout") else { return Ok(default * 1000) };
    let seconds = files::whole_number(given).filter(|seconds| range.contains(seconds));
    let wrong =
        || format!("`timeout` is {given}, not a whole number of seconds from {} to {}", range.start(), range.end());
    seconds.map(|seconds| seconds * 1000).ok_or_else(wrong)
}

/// Reads a positive number under `key`, and returns milliseconds. `unit_ms` is the length of its unit.
pub fn positive_timeout(handler: &Object, key: &str, unit_ms: f64) -> Result<Option<u64>, String> {
    let Some(given) = handler.get(key) else { return Ok(None) };
    match given.as_f64() {
        Some(number) if number > 0.0 => Ok(Some((number * unit_ms) as u64)),
        _ => Err(format!("`{key}` is {given}, not a positive number")),
    }
}

/// Whether `command` is a blank string. Some hosts skip such a handler without an error.
pub fn has_blank_command(handler: &Object) -> bool {
    files::string(handler, "command").is_some_and(|command| command.trim().is_empty())
}

/// Reads an optional boolean, for hosts that refuse a value of any other type.
pub fn flag(handler: &Object, key: &str) -> Result<bool, String> {
    handler.get(key).map_or(Some(false), Value::as_bool).ok_or(format!("`{key}` is neither `true` nor `false`"))
}

pub fn is_true(object: &Object, key: &str) -> bool {
    object.get(key) == Some(&Value::Bool(true))
}

pub fn string_list(handler: &Object, key: &str) -> Option<Vec<String>> {
    Some(files::strings(handler.get(key)?)?.into_iter().map(str::to_owned).collect())
}
