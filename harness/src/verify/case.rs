//! One case of the comparison: a probe plugin, what its hooks do, and the turns to play.

use serde_json::{Value, json};

use super::table::{self, HookResult};
use super::{Files, loading, process_cases};
use crate::model::Event;
use crate::play::real::LiveHost;
use crate::play::real::ProbeLayout;

pub const HOOKS_FILE: &str = "hooks/hooks.json";
const TIMEOUT_SECONDS: u32 = 3;

#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    /// The event and the hook's result, if the case belongs to the table of hook results.
    pub cell: Option<(Event, HookResult)>,
    /// The plugin's files. `None` means the default probe, whose cases share one host process.
    pub plugin: Option<Files>,
    /// The `sh` script that the default hook runs for each event. `note TEXT` records a line for the comparison.
    pub scripts: Vec<(Event, String)>,
    /// The user's prompt. `None` means the default prompt.
    pub prompt: Option<&'static str>,
    pub calls_tool: bool,
    pub second_turn: Option<SecondTurn>,
    /// Whether to wait after the turn, so that a child that runs `outlive` can record that it is still alive.
    pub lingers: bool,
}

/// Where the second turn of a case takes place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SecondTurn {
    SameSession,
    NewProcess,
    Resumed,
}

/// Returns all cases for `host`.
pub fn cases(host: &dyn LiveHost) -> Vec<Case> {
    let layout = host.probe_layout();
    [table::cases(), process_cases::cases(&layout), loading::cases(&layout)].concat()
}

/// Returns a handler that runs `command` with the probe's shell functions.
pub fn handler(command: &str) -> Value {
    json!({"command": format!(". \"$TMPDIR/probe/functions\"; {command}"), "timeout": TIMEOUT_SECONDS})
}

pub fn default_handlers() -> Vec<(Event, Value)> {
    Event::ALL.map(|event| (event, handler(&format!(". \"$TMPDIR/probe/{}\"", event.name())))).into()
}

/// Returns `base` with the members of `keys` added. Members that are `null` are removed.
pub fn merged(mut base: Value, keys: &Value) -> Value {
    if let Some(members) = base.as_object_mut()
        && let Some(keys) = keys.as_object()
    {
        members.extend(keys.clone());
        members.retain(|_, value| !value.is_null());
    }
    base
}

/// Returns the map of events for a hook file. Each handler gets its own matcher group.
pub fn event_map(handlers: &[(Event, Value)]) -> Value {
    let mut events = serde_json::Map::new();
    for event in Event::ALL {
        let handlers_of_event = handlers.iter().filter(|(handler_event, _)| *handler_event == event);
        let groups: Vec<Value> = handlers_of_event.map(|(_, handler)| matcher_group(handler)).collect();
        if !groups.is_empty() {
            events.insert(event.name().to_owned(), groups.into());
        }
    }
    events.into()
}

/// Returns a group that holds `handler`. The handler's `matcher` moves to the group.
fn matcher_group(handler: &Value) -> Value {
    let with_type = merged(json!({"type": "command"}), handler);
    let without_matcher = merged(with_type, &json!({"matcher": null}));
    merged(json!({"hooks": [without_matcher]}), &json!({"matcher": handler["matcher"]}))
}

impl ProbeLayout {
    /// Returns the files of a plugin called `probe`. `keys` override the values in its manifest.
    pub fn plugin(&self, handlers: &[(Event, Value)], keys: &Value) -> Files {
        let mut files = Files::new();
        for (path, bytes) in self.files {
            files.insert((*path).to_owned(), String::from_utf8_lossy(bytes).into_owned().into());
        }
        let mut manifest =
            merged(json!({"name": "probe", "version": "1.0.0", "description": "A probe"}), &self.manifest);
        if self.inline_hooks {
            manifest["hooks"] =
                handlers.iter().map(|(event, handler)| merged(json!({"event": event}), handler)).collect();
        } else {
            files.insert(HOOKS_FILE.to_owned(), json!({"hooks": event_map(handlers)}).to_string().into());
        }
        files.insert(self.manifest_file.to_owned(), merged(manifest, keys).to_string().into());
        files
    }
}

impl Case {
    pub fn with_plugin(name: impl Into<String>, files: Files) -> Self {
        Self { name: name.into(), plugin: Some(files), ..Self::default() }
    }
}
