//! WorkBuddy's hook declarations. The manifest's hooks and the default file both count, and one invalid part makes
//! WorkBuddy drop the whole file.

use std::path::Path;

use serde_json::Value;

use super::options::Options;
use crate::host::Unknowns;
use crate::host::common::files::{self, Bom, Object, require};
use crate::host::common::hook_file::{self, DEFAULT_FILE, DropScope, Grammar, InlineWrapper, Wrapper};
use crate::host::common::{matcher, unsettled};
use crate::model::{Event, Hook, LoadedPlugin};

const DEFAULT_TIMEOUT_MS: u64 = 60_000;
/// The longest delay of a JavaScript timer. A longer one expires at once.
const MAX_TIMEOUT_MS: f64 = i32::MAX as f64;

/// Reads the hooks of one plugin.
pub(super) struct HookReader<'a> {
    pub root: &'a Path,
    pub options: &'a Options,
    pub unknowns: &'a Unknowns,
}

impl HookReader<'_> {
    pub fn add_hooks(&self, plugin: &mut LoadedPlugin, manifest: &Object) {
        let declared = manifest.get("hooks").filter(|declared| !declared.is_null()).map_or(&[][..], files::one_or_many);
        let mut read_files = Vec::new();
        for entry in declared {
            match entry {
                Value::String(path) => self.add_file(plugin, path, &mut read_files),
                Value::Object(events) => self.add_events(plugin, &plugin.manifest.clone(), events),
                _ => plugin.dropped_hooks.push("the manifest's `hooks` is neither a path nor a map of events".into()),
            }
        }
        if self.root.join(DEFAULT_FILE).is_file() {
            self.add_file(plugin, DEFAULT_FILE, &mut read_files);
        }
    }

    /// Adds the hooks of a file, unless it is among `read_files`. The host would merge its equal hooks anyway.
    fn add_file(&self, plugin: &mut LoadedPlugin, path: &str, read_files: &mut Vec<String>) {
        let Some(file) = files::inside(self.root, path.trim_start_matches('/')) else {
            plugin.dropped_hooks.push(format!("`{path}` is outside the plugin, so its hooks are dropped"));
            return;
        };
        let file = file.display().to_string();
        if read_files.contains(&file) {
            return;
        }
        match self.events_in(&file) {
            Ok(events) => self.add_events(plugin, &file, &events),
            Err(why) => plugin.dropped_hooks.push(format!("{why}, so its hooks are dropped")),
        }
        read_files.push(file);
    }

    /// Returns the events of a file. They are inside `hooks`, or else at the top.
    fn events_in(&self, file: &str) -> Result<Object, String> {
        let document = files::object(self.root, file)?;
        // The host imports the files in `modules` as code.
        unsettled::value(&document, "modules", |modules| modules.get(0).is_none(), self.unknowns)?;
        match document.get("hooks") {
            Some(Value::Object(events)) => Ok(events.clone()),
            Some(_) => Err(format!("`hooks` in `{file}` is not a map of events")),
            None => Ok(document),
        }
    }

    fn add_events(&self, plugin: &mut LoadedPlugin, file: &str, events: &Object) {
        if let Err(why) = self.check_events(events) {
            plugin.dropped_hooks.push(format!("`{file}`: {why}, so the host drops every hook of the file"));
            return;
        }
        let grammar = Grammar {
            events: None,
            drop_on_error: DropScope::File,
            bom: Bom::Refused,
            inline_wrapper: InlineWrapper::Rejected,
            handler: &|hook, handler, _| self.read_handler(hook, handler),
        };
        grammar.add_document(plugin, file, events, Wrapper::Optional);
    }

    /// Checks every key as an event, even one that names no event.
    fn check_events(&self, events: &Object) -> Result<(), String> {
        for (event, groups) in events {
            for group in
                groups.as_array().ok_or(format!("`{event}` is among the events but is not a list of groups"))?
            {
                self.check_group(event, group).map_err(|why| format!("in a {event} group, {why}"))?;
            }
        }
        Ok(())
    }

    fn check_group(&self, event: &str, group: &Value) -> Result<(), String> {
        let handlers = group["hooks"].as_array().ok_or("there is no `hooks` list")?;
        matcher::refuse_null(group.as_object().ok_or("it is not an object")?)?;
        for handler in handlers {
            let handler = handler.as_object().ok_or("a hook is not an object")?;
            self.read_handler(&mut Hook::default(), handler)?;
            if Event::named(event).is_some() {
                // The other types ask a model or a server, and the answer can block the turn.
                unsettled::value(handler, "type", |kind| kind == "command", self.unknowns)?;
            }
        }
        Ok(())
    }

    /// Reads one handler. WorkBuddy ignores `async` and `once`.
    fn read_handler(&self, hook: &mut Hook, handler: &Object) -> Result<bool, String> {
        let key = match files::string(handler, "type") {
            Some("command") => "command",
            Some("prompt" | "agent") => "prompt",
            Some("http") => "url",
            _ => return Err("`type` is not `command`".to_owned()),
        };
        let text = files::string(handler, key).ok_or(format!("`{key}` is not a string"))?;
        hook.timeout_ms = timeout_ms(handler)?;
        if key != "prompt" {
            hook.command = self.options.substitute(text)?;
        }
        hook.env = self.options.variables();
        hook.shell = files::string(handler, "shell").map(str::to_owned);
        hook.condition = files::string(handler, "if").map(str::to_owned);
        Ok(key == "command" && !hook_file::has_blank_command(handler))
    }
}

/// Reads `timeout`. A timeout of 0 means the default, and a negative or huge one expires at once.
fn timeout_ms(handler: &Object) -> Result<u64, String> {
    let Some(given) = handler.get("timeout") else { return Ok(DEFAULT_TIMEOUT_MS) };
    require(given.is_number(), || format!("`timeout` is {given}, not a number"))?;
    Ok(match given.as_f64().unwrap_or_default() * 1000.0 {
        0.0 => DEFAULT_TIMEOUT_MS,
        milliseconds @ 1.0..=MAX_TIMEOUT_MS => milliseconds as u64,
        _ => 1,
    })
}
