//! The MCP servers of a plugin on ZCode.

use std::path::Path;

use serde_json::Value;

use crate::host::common::files::{self, Object, require};
use crate::host::common::matcher::matches;
use crate::host::common::{launch, servers};
use crate::host::{InstalledPlugin, Launch};
use crate::model::{LoadedPlugin, Server};

/// The placeholders that stand for folders. They are also variables in the server's environment.
const FOLDERS: &str = "^(ZCODE|CLAUDE)_(PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR)$";
/// The placeholders that have no value for a server. ZCode disables a server that uses one.
const WITHOUT_VALUE: &str = "^ZCODE_|^CLAUDE_(CODE_SESSION_ID|SESSION_ID|SKILL_DIR)$";
/// The variables that every user has.
const COMMON_VARIABLES: [&str; 7] = ["HOME", "PATH", "USER", "LOGNAME", "SHELL", "LANG", "TMPDIR"];

/// Whether a text is a value in `env`. Only there are secrets and the host's own variables replaced.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Environment,
    Elsewhere,
}

/// Adds the servers of `.mcp.json`, and then those of the manifest. A later one replaces one of its name.
pub fn add(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object) {
    let mut sources = Vec::new();
    if root.join(".mcp.json").exists() {
        sources.push(Value::from(".mcp.json"));
    }
    sources.extend_from_slice(manifest.get("mcpServers").map_or(&[][..], files::one_or_many));
    for (name, entry) in servers::merge(plugin, root, &sources) {
        let Some(entry) = entry.as_object() else { continue };
        match read(entry, manifest) {
            Ok(server) => plugin.servers.extend(server),
            Err(why) => plugin.dropped_servers.push(format!("the host drops the MCP server `{name}`: {why}")),
        }
    }
}

/// Reads one server, with the defaults of the plugin's options filled in. Returns `None` if it starts no process.
fn read(entry: &Object, manifest: &Object) -> Result<Option<Server>, String> {
    let command = files::string(entry, "command");
    match files::string(entry, "type").unwrap_or(if command.is_some() { "stdio" } else { "http" }) {
        _ if entry.get("enabled") == Some(&Value::Bool(false)) => return Ok(None),
        "stdio" => {}
        "http" | "sse" if files::string(entry, "url").is_some() => return Ok(None),
        "http" | "sse" => return Err("it has no `command` and no `url`".to_owned()),
        other => return Err(format!("ZCode has no transport `{other}`")),
    }
    let fill = |text: &str| with_options(text, Place::Elsewhere, manifest);
    let command = command.filter(|command| !command.is_empty()).ok_or("it has no `command`")?;
    let mut server = Server { command: fill(command)?, ..Server::default() };
    server.cwd = files::string(entry, "cwd").map(fill).transpose()?;
    for argument in entry.get("args").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str) {
        server.args.push(fill(argument)?);
    }
    for (name, value) in entry.get("env").and_then(Value::as_object).into_iter().flatten() {
        if let Some(text) = value.as_str() {
            server.env.insert(name.clone(), with_options(text, Place::Environment, manifest)?);
        }
    }
    Ok(Some(server))
}

/// Replaces each `${user_config.KEY}` with its default. Fails if a placeholder has no value on a new installation.
fn with_options(text: &str, place: Place, manifest: &Object) -> Result<String, String> {
    let mut values = launch::Variables::new();
    for name in servers::placeholders(text).filter(|name| !matches(FOLDERS, name)) {
        let no_value = || format!("`${{{name}}}` has no value, unless the user sets one");
        if let Some(key) = name.strip_prefix("user_config.") {
            let option = manifest.get("userConfig").map_or(&Value::Null, |options| &options[key]);
            require(option["sensitive"] != true || place == Place::Environment, || {
                format!("the sensitive option `{key}` may be used only in `env`")
            })?;
            let default = match &option["default"] {
                Value::String(text) => text.clone(),
                other @ (Value::Number(_) | Value::Bool(_)) => other.to_string(),
                _ => return Err(no_value()),
            };
            values.insert(name.to_owned(), default);
            continue;
        }
        let is_variable = place == Place::Environment && matches("^[A-Za-z_][A-Za-z0-9_]*$", name);
        if matches(WITHOUT_VALUE, name) || (is_variable && !COMMON_VARIABLES.contains(&name)) {
            return Err(no_value());
        }
    }
    Ok(launch::substitute(text, &values))
}

/// Returns the process of a server. It starts in the project, and so does a relative `command` or `cwd`.
pub fn launch(server: &Server, installed: &InstalledPlugin) -> Launch {
    let folders = launch::path_variables(&["ZCODE_", "CLAUDE_"], installed);
    let with_folders = |text: &String| launch::substitute(text, &folders);
    let argv = [&server.command].into_iter().chain(&server.args).map(with_folders).collect();
    let cwd = installed.project.join(server.cwd.as_ref().map(with_folders).unwrap_or_default());
    let mut process = launch::with_host_env(argv, &cwd, installed, folders.clone());
    let known = process.env.clone();
    for (name, text) in &server.env {
        process.env.insert(name.clone(), launch::substitute(text, &known));
    }
    process
}
