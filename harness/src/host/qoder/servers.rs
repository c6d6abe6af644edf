//! The MCP servers of a plugin on Qoder.

use std::path::Path;

use serde_json::Value;

use super::manifest::is_server;
use crate::host::common::files::{self, Object};
use crate::host::common::{launch, servers};
use crate::host::{InstalledPlugin, Launch};
use crate::model::{LoadedPlugin, Server};

/// Adds the servers of the first default file, and then those of the manifest. A later one replaces one of its name.
///
/// Returns whether any declaration is valid.
pub fn add(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object) -> bool {
    let mut sources = Vec::new();
    if let Some(file) = files::first_existing(root, &[".mcp.json", "mcp.json"]) {
        sources.push(Value::from(file));
    }
    sources.extend_from_slice(manifest.get("mcpServers").map_or(&[][..], files::one_or_many));
    let mut has_valid = false;
    let mut enabled = Object::new();
    for (name, entry) in servers::merge(plugin, root, &sources) {
        if !is_server(&entry) {
            plugin.dropped_servers.push(format!("the host drops the MCP server `{name}`: a value has the wrong type"));
            continue;
        }
        has_valid = true;
        if entry["disabled"] != true {
            enabled.insert(name, entry);
        }
    }
    servers::add(plugin, &enabled, |_, _| Ok(()));
    has_valid
}

/// Returns the process of a server. It starts in the project, and so does a relative `command` or `cwd`.
pub fn launch(server: &Server, installed: &InstalledPlugin) -> Launch {
    let paths = [("PLUGIN_ROOT", installed.root_text()), ("PLUGIN_DATA", installed.data_text())];
    let mut variables = launch::prefixed(&["QODER_", "CLAUDE_"], &paths);
    let with_paths = |text: &String| launch::substitute(text, &variables);
    let mut argv = vec![with_environment(&with_paths(&server.command), installed)];
    argv.extend(server.args.iter().map(with_paths));
    let cwd = installed.project.join(server.cwd.as_ref().map(with_paths).unwrap_or_default());
    let declared = server.env.iter().map(|(name, text)| (name.clone(), with_environment(&with_paths(text), installed)));
    let declared: Vec<_> = declared.collect();
    variables.extend(declared);
    launch::with_host_env(argv, &cwd, installed, variables)
}

/// Replaces `${NAME}` and `${NAME:-default}` with the host's variables.
fn with_environment(text: &str, installed: &InstalledPlugin) -> String {
    let mut values = launch::Variables::new();
    for placeholder in servers::placeholders(text) {
        let (name, default) = placeholder.split_once(":-").map_or((placeholder, None), |(a, b)| (a, Some(b)));
        if let Some(value) = installed.env.get(name).map(String::as_str).or(default) {
            values.insert(placeholder.to_owned(), value.to_owned());
        }
    }
    launch::substitute(text, &values)
}
