//! The hook declarations that MiniMax Code accepts. It drops an invalid handler, and keeps the others.

use std::cell::Cell;
use std::path::Path;

use serde_json::Value;

use super::layout::Layout;
use super::{matching, reading};
use crate::host::common::files::{self, Bom, Object, check_field, require};
use crate::host::common::hook_file::{self, DEFAULT_FILE, DropScope, Grammar, InlineWrapper, Wrapper};
use crate::host::common::matcher;
use crate::host::common::reply::js_trim;
use crate::model::{Event, Hook, LoadedPlugin};

const EVENTS: &[&str] = &[
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "PreCompact",
    "PostCompact",
];
const MAX_HANDLERS: usize = 64;
const CODEX_CONTEXT_TOKENS: u64 = 2500;

/// Adds the hooks that the manifest declares. Returns whether a hook file also names a module, which the host imports.
pub(super) fn add(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object) -> bool {
    let layout = Layout::of(plugin);
    // The count includes handlers of events that no scenario fires.
    let count = Cell::new(0);
    let handler = |hook: &mut Hook, handler: &Object, group: &Object| {
        matcher::refuse_null(group)?;
        read_matcher(hook, layout)?;
        read_handler(hook, handler, layout)?;
        count.set(count.get() + 1);
        require(count.get() <= MAX_HANDLERS, || format!("the plugin is over the limit of {MAX_HANDLERS} hooks"))?;
        Ok(true)
    };
    let grammar = Grammar {
        events: Some(EVENTS),
        drop_on_error: DropScope::Handler,
        bom: Bom::Skipped,
        inline_wrapper: InlineWrapper::Accepted,
        handler: &handler,
    };
    let mut has_module = false;
    for (file, mut document) in documents(plugin, root, manifest) {
        has_module |= document.shift_remove("modules").is_some() && layout == Layout::Own;
        grammar.add_document(plugin, &file, &document, Wrapper::Optional);
    }
    for hook in plugin.hooks.extract_if(.., |hook| hook.condition.is_some() && hook.event != Event::Tool) {
        let event = hook.event.name();
        plugin.dropped_hooks.push(format!("`{}`: a {event} hook cannot have `if`, so the host drops it", hook.file));
    }
    // The host orders hooks by the names of their files, and not as the manifest lists the files.
    plugin.hooks.sort_by_key(|hook| hook.file.to_lowercase());
    has_module
}

/// Returns the name and content of each document that declares hooks, and records those that cannot be read.
fn documents(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object) -> Vec<(String, Object)> {
    let default = Value::from(DEFAULT_FILE);
    let declared = match manifest.get("hooks") {
        Some(Value::Object(inline)) if files::string(inline, "path").is_none() => {
            return vec![(plugin.manifest.clone(), inline.clone())];
        }
        Some(declared) => declared,
        None if Layout::of(plugin) != Layout::Own && root.join(DEFAULT_FILE).is_file() => &default,
        None => return Vec::new(),
    };
    let mut documents: Vec<(String, Object)> = Vec::new();
    for entry in files::one_or_many(declared) {
        let Some(path) = entry.as_str().or(entry["path"].as_str()).map(js_trim) else {
            plugin.dropped_hooks.push("the manifest's `hooks` is neither a path nor a map of events".to_owned());
            continue;
        };
        let read = reading::existing(root, path)
            .and_then(|resolved| Ok((resolved.display().to_string(), reading::object(root, path)?)));
        match read {
            Ok((file, _)) if documents.iter().any(|(earlier, _)| *earlier == file) => {}
            Ok(document) => documents.push(document),
            Err(why) => plugin.dropped_hooks.push(format!("{why}, so its hooks are dropped")),
        }
    }
    documents
}

fn read_matcher(hook: &mut Hook, layout: Layout) -> Result<(), String> {
    let Some(declared) = hook.matcher.take() else { return Ok(()) };
    if js_trim(&declared).is_empty() {
        return require(layout != Layout::Own, || "the group's `matcher` is empty".to_owned());
    }
    matching::check_matcher(&declared, hook.event, layout)?;
    hook.matcher = Some(js_trim(&declared).to_owned());
    Ok(())
}

fn read_handler(hook: &mut Hook, handler: &Object, layout: Layout) -> Result<(), String> {
    if layout == Layout::Claude {
        read_claude_keys(hook, handler)?;
    } else if let Some(key) = ["args", "shell", "if", "asyncRewake"].iter().find(|key| handler.contains_key(**key)) {
        return Err(format!("`{key}` is not supported"));
    }
    for key in ["async", "asyncRewake"] {
        require(!hook_file::flag(handler, key)?, || format!("`{key}` is not supported"))?;
    }
    if layout == Layout::Codex {
        let declared = if hook.event == Event::Stop { None } else { handler.get("additionalContextLimit") };
        let limit = declared.map_or(Some(CODEX_CONTEXT_TOKENS), files::whole_number);
        hook.context_limit = Some(limit.ok_or("`additionalContextLimit` must be a whole number")?);
    }
    hook.timeout_ms = hook_file::timeout_in_range(handler, 1..=10, 5)?;
    hook_file::read_command(hook, handler, &[])?;
    hook.command = js_trim(&hook.command).to_owned();
    Ok(())
}

fn read_claude_keys(hook: &mut Hook, handler: &Object) -> Result<(), String> {
    check_field(handler, "args", files::is_string_list, "a list of strings")?;
    check_field(handler, "shell", |shell| shell == "bash" || shell == "powershell", "`bash` or `powershell`")?;
    check_field(handler, "if", Value::is_string, "a string")?;
    hook.args = hook_file::string_list(handler, "args");
    hook.shell = Some(files::string(handler, "shell").unwrap_or("sh").to_owned());
    hook.condition = files::string(handler, "if").map(|condition| js_trim(condition).to_owned());
    let Some(condition) = &hook.condition else { return Ok(()) };
    require(matching::split_condition(condition).is_some(), || "`if` must have the form `Tool(pattern)`".to_owned())
}
