//! MCP server declarations. A server with a URL is skipped, because no host starts it.

use std::path::Path;

use serde_json::Value;

use super::files::{self, Object};
use super::launch;
use crate::host::{InstalledPlugin, Launch, Unknowns};
use crate::model::{LoadedPlugin, Server};

/// Adds each stdio server in `declared` that passes `accept`, and records why the others are dropped.
pub fn add(plugin: &mut LoadedPlugin, declared: &Object, accept: impl Fn(&Server, &Object) -> Result<(), String>) {
    let is_remote = |entry: &Value| entry.get("url").is_some() && entry.get("command").is_none();
    for (name, entry) in declared.iter().filter(|(_, entry)| !is_remote(entry)) {
        match read(entry).and_then(|(server, entry)| accept(&server, entry).map(|()| server)) {
            Ok(server) => plugin.servers.push(server),
            Err(why) => plugin.dropped_servers.push(format!("the host drops the MCP server `{name}`: {why}")),
        }
    }
}

fn read(entry: &Value) -> Result<(Server, &Object), String> {
    let server: Server = serde_json::from_value(entry.clone()).map_err(|cause| cause.to_string())?;
    match entry.as_object() {
        Some(entry) if !server.command.is_empty() => Ok((server, entry)),
        _ => Err("it has no `command`".to_owned()),
    }
}

/// Returns the declarations of all `sources` by name. A source is the path of a file, or an inline map.
pub fn merge(plugin: &mut LoadedPlugin, root: &Path, sources: &[Value]) -> Object {
    let mut declared = Object::new();
    for source in sources {
        let document = match source {
            Value::String(path) if files::inside(root, path).is_some() => files::object(root, path),
            Value::String(path) => Err(format!("`{path}` is outside the plugin")),
            Value::Object(inline) => Ok(inline.clone()),
            _ => Err("the manifest's `mcpServers` is neither a path nor a map of servers".to_owned()),
        };
        match document {
            Ok(document) => {
                declared.extend(document.get("mcpServers").and_then(Value::as_object).unwrap_or(&document).clone());
            }
            Err(why) => plugin.dropped_servers.push(why),
        }
    }
    declared
}

/// Returns the name inside each `${...}` of `text`.
pub fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// Checks that `command` is a program name, or a `./` path inside the plugin.
pub fn check_command_path(root: &Path, command: &str) -> Result<(), String> {
    if command.contains('/') {
        files::dot_path_inside(root, command)?;
    }
    Ok(())
}

/// Adds the servers for a host that does not document where it looks. It reads the manifest's `mcpServers`, inline or
/// as a path, and otherwise `.mcp.json`.
pub fn add_undocumented(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object) {
    let source = match manifest.get("mcpServers") {
        Some(inline @ Value::Object(_)) => inline.clone(),
        Some(Value::String(path)) if files::inside(root, path).is_some() => path.as_str().into(),
        _ if root.join(".mcp.json").is_file() => ".mcp.json".into(),
        _ => return,
    };
    let declared = merge(plugin, root, &[source]);
    add(plugin, &declared, |_, _| Ok(()));
}

/// Returns the process of an MCP server for a host that does not document how it starts one.
pub fn launch_undocumented(server: &Server, installed: &InstalledPlugin, unknowns: &Unknowns) -> Launch {
    let mut variables = launch::Variables::new();
    let texts = server.args.iter().chain([&server.command]).chain(server.env.values()).chain(&server.cwd);
    for name in texts.flat_map(|text| placeholders(text)) {
        if name.ends_with("PLUGIN_ROOT") {
            variables.insert(name.to_owned(), installed.root_text());
        } else if name.ends_with("PLUGIN_DATA") {
            variables.insert(name.to_owned(), installed.data_text());
        }
    }
    if !variables.is_empty() && unknowns.assumes_worst("which placeholders the host replaces in an MCP declaration") {
        variables.clear();
    }
    let cwd = unknowns.pick("in which folder the host starts an MCP server", &installed.project, &installed.root);
    launch::server_with_variables(server, installed, cwd, variables)
}
