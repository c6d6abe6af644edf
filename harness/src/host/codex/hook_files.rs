//! Codex's hook declarations. One invalid part makes Codex drop the whole hook file.

use std::path::Path;

use serde_json::{Value, json};

use super::install::is_behind_link;
use super::manifest::check_types;
use crate::host::Unknowns;
use crate::host::common::files::{self, Bom, Object, require};
use crate::host::common::hook_file::{self, DEFAULT_FILE, DropScope, Grammar, InlineWrapper, Wrapper};
use crate::host::common::repeated_keys::repeated_keys;
use crate::host::common::unsettled;
use crate::model::{Event, Hook, LoadedPlugin};

/// The events, in the order in which Codex numbers the hooks of a file. It ignores every other key among them.
pub(super) const EVENTS: &[&str] = &[
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PreCompact",
    "PostCompact",
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "Interrupt",
];
const DOCUMENT_KEYS: &[&str] = &["description", "hooks"];
const GROUP_KEYS: &[&str] = &["matcher", "hooks"];
const HANDLER_KEYS: &[&str] = &[
    "type",
    "command",
    "commandWindows",
    "command_windows",
    "timeout",
    "async",
    "statusMessage",
    "onFailure",
    "additionalContextLimit",
];
const DEFAULT_TIMEOUT_SECONDS: u64 = 600;
const GRAMMAR: Grammar = Grammar {
    events: None,
    drop_on_error: DropScope::File,
    bom: Bom::Refused,
    inline_wrapper: InlineWrapper::Accepted,
    handler: &|hook, handler, _| read_handler(hook, handler),
};

/// Adds the plugin's hooks. A valid `hooks` value in the manifest replaces the default file, even if it is `{}` or names
/// a missing file. An invalid value is ignored.
pub(super) fn add_hooks(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object, unknowns: &Unknowns) {
    let declared = manifest.get("hooks").filter(|declared| !declared.is_null()).map_or(&[][..], files::one_or_many);
    let mut hook_files = Vec::new();
    if declared.iter().all(Value::is_string) {
        for path in declared.iter().filter_map(Value::as_str) {
            match declared_file(root, path) {
                Ok(file) => hook_files.push(file),
                // The default file is read anyway, so nothing is lost.
                Err(_) if declared.len() == 1 && files::inside(root, path) == Some(DEFAULT_FILE.into()) => {}
                Err(why) => plugin.dropped_hooks.push(format!("the host ignores a path in `hooks`: {why}")),
            }
        }
    } else {
        match add_inline(plugin, root, declared, unknowns) {
            Ok(()) => return,
            Err(why) => plugin.dropped_hooks.push(format!("the host ignores the manifest's `hooks`: {why}")),
        }
    }
    if hook_files.is_empty() && root.join(DEFAULT_FILE).is_file() {
        hook_files.push(DEFAULT_FILE.to_owned());
    }
    for file in hook_files {
        match read_file(root, &file) {
            Ok(document) => add_document(plugin, &file, document, unknowns),
            Err(why) => plugin.dropped_hooks.push(format!("{why}, so the host drops every hook of the file")),
        }
    }
}

fn declared_file(root: &Path, path: &str) -> Result<String, String> {
    require(!path.split('/').any(|part| part == ".."), || format!("`{path}` must not have `..` in it"))?;
    Ok(files::dot_path_inside(root, path)?.display().to_string())
}

/// Adds the hooks that stand in the manifest, if all of them are valid.
fn add_inline(plugin: &mut LoadedPlugin, root: &Path, declared: &[Value], unknowns: &Unknowns) -> Result<(), String> {
    let file = plugin.manifest.clone();
    let documents: Option<Vec<&Object>> = declared.iter().map(Value::as_object).collect();
    let documents = documents.ok_or("it must be a path, an object, or a list of only one of these")?;
    for document in &documents {
        check_document(document)?;
    }
    for path in repeated_keys(&files::text(root, &file)?).iter().filter(|path| path[0] == "hooks") {
        check_repeated(&path[1..])?;
    }
    for document in documents {
        add_document(plugin, &file, document.clone(), unknowns);
    }
    if plugin.hooks.is_empty() && root.join(DEFAULT_FILE).is_file() {
        plugin.dropped_hooks.push(format!("the manifest's `hooks` holds no hook, and it replaces `{DEFAULT_FILE}`"));
    }
    Ok(())
}

fn read_file(root: &Path, file: &str) -> Result<Object, String> {
    require(!is_behind_link(root, file), || format!("`{file}` is behind a link, and links are not installed"))?;
    let document = files::object(root, file)?;
    let in_file = |why| format!("`{file}`: {why}");
    check_document(&document).map_err(in_file)?;
    for path in repeated_keys(&files::text(root, file)?) {
        check_repeated(&path).map_err(in_file)?;
    }
    Ok(document)
}

/// Returns an error if Codex reads the repeated key at `path`. A key that it ignores may stand twice.
fn check_repeated(path: &[String]) -> Result<(), String> {
    let names: Vec<&str> = path.iter().map(String::as_str).collect();
    let is_read = match names[..] {
        [_] => true,
        ["hooks", event] => EVENTS.contains(&event),
        ["hooks", event, key] => EVENTS.contains(&event) && GROUP_KEYS.contains(&key),
        ["hooks", event, "hooks", key] => EVENTS.contains(&event) && HANDLER_KEYS.contains(&key),
        _ => false,
    };
    require(!is_read, || format!("the key `{}` stands twice", path.join(".")))
}

fn check_document(document: &Object) -> Result<(), String> {
    if let Some(key) = files::unknown_key(document, DOCUMENT_KEYS) {
        return Err(format!("the top-level key `{key}` is not allowed; the events must be inside a `hooks` object"));
    }
    check_types(document, &["description"], &[])?;
    files::check_field(document, "hooks", |events| events.is_object() || *events == json!([]), "an object")?;
    let events = document.get("hooks").and_then(Value::as_object).into_iter().flatten();
    for (event, groups) in events.filter(|(event, _)| EVENTS.contains(&event.as_str())) {
        for group in groups.as_array().ok_or(format!("{event} is not a list of groups"))? {
            check_group(group).map_err(|why| format!("in a {event} group, {why}"))?;
        }
    }
    Ok(())
}

fn check_group(group: &Value) -> Result<(), String> {
    let group = group.as_object().ok_or("it is not an object")?;
    check_types(group, &["matcher"], &[])?;
    files::check_field(group, "hooks", Value::is_array, "a list")?;
    for handler in group.get("hooks").and_then(Value::as_array).into_iter().flatten() {
        read_handler(&mut Hook::default(), handler.as_object().ok_or("a hook is not an object")?)?;
    }
    Ok(())
}

/// Adds the hooks of a valid document. A group without `hooks`, such as a handler in the place of a group, counts as
/// empty. The other groups still run.
fn add_document(plugin: &mut LoadedPlugin, file: &str, mut document: Object, unknowns: &Unknowns) {
    let Some(Value::Object(events)) = document.get_mut("hooks") else { return };
    for (event, groups) in events {
        let Some(groups) = groups.as_array_mut() else { continue };
        if !EVENTS.contains(&event.as_str()) {
            groups.clear();
        }
        for _ in groups.extract_if(.., |group| group.get("hooks").is_none()) {
            plugin.dropped_hooks.push(format!("`{file}`: a {event} group has no `hooks` list, so it runs nothing"));
        }
        if let Err(why) = check_settled(event, groups, unknowns) {
            plugin.dropped_hooks.push(format!("`{file}`: {why}"));
            groups.clear();
        }
    }
    GRAMMAR.add_document(plugin, file, &document, Wrapper::Required);
}

/// Doubts the handlers of an event that scenarios fire, if the emulation cannot play one of them.
fn check_settled(event: &str, groups: &[Value], unknowns: &Unknowns) -> Result<(), String> {
    if Event::named(event).is_none() {
        return Ok(());
    }
    let handlers = groups.iter().filter_map(|group| group["hooks"].as_array()).flatten();
    for handler in handlers.filter_map(Value::as_object) {
        unsettled::value(handler, "type", |kind| kind != "mcp_tool", unknowns)?;
    }
    Ok(())
}

/// Reads one handler. Returns false if it is valid but runs no command.
fn read_handler(hook: &mut Hook, handler: &Object) -> Result<bool, String> {
    let required_texts: &[&str] = match files::string(handler, "type") {
        Some("command") => &["command"],
        Some("mcp_tool") => &["server", "tool"],
        Some("prompt" | "agent") => return Ok(false),
        _ => return Err("`type` is not `command`".to_owned()),
    };
    for key in required_texts {
        require(files::string(handler, key).is_some(), || format!("`{key}` is not a string"))?;
    }
    let seconds = optional_count(handler, "timeout")?.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    hook.timeout_ms = seconds.max(1).saturating_mul(1000);
    check_types(handler, &["statusMessage"], &[])?;
    let is_policy = |policy: &Value| policy == "continue" || policy == "block";
    files::check_field(handler, "onFailure", is_policy, "`continue` or `block`")?;
    if handler["type"] != "command" {
        return Ok(false);
    }
    check_types(handler, &["commandWindows", "command_windows"], &[])?;
    require(!handler.contains_key("commandWindows") || !handler.contains_key("command_windows"), || {
        "`commandWindows` and `command_windows` are the same key".to_owned()
    })?;
    hook.background = hook_file::flag(handler, "async")?;
    hook.denies_on_error = files::string(handler, "onFailure") == Some("block");
    hook.context_limit = optional_count(handler, "additionalContextLimit")?;
    let is_skipped = hook_file::has_blank_command(handler) || (hook.background && hook.denies_on_error);
    Ok(!is_skipped && hook_file::read_program(hook, handler).is_ok())
}

fn optional_count(handler: &Object, key: &str) -> Result<Option<u64>, String> {
    match handler.get(key) {
        None | Some(Value::Null) => Ok(None),
        Some(given) => given.as_u64().map(Some).ok_or(format!("`{key}` is {given}, not a whole number")),
    }
}
