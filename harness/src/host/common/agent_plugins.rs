//! The Agent Plugins 1.0 format: a `plugin.json` in the plugin's root, skills and MCP servers, and no hooks.

use std::path::Path;

use serde_json::Value;

use super::files::{self, Object, require};
use super::{launch, matcher, servers, skills};
use crate::host::{InstalledPlugin, Launch};
use crate::model::{LoadedPlugin, Server};

pub const MANIFEST_SCHEMA: &str = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";
const SERVERS_SCHEMA: &str = "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json";
const VARIABLES: [&str; 2] = ["PLUGIN_ROOT", "PLUGIN_DATA"];

/// Loads the plugin in `root`, or returns the reason why a client refuses it.
pub fn load(root: &Path) -> Result<LoadedPlugin, String> {
    load_with(root, files::Bom::Refused)
}

/// Does the same as [`load`] for a client that may skip a byte order mark in the manifest.
pub fn load_with(root: &Path, bom: files::Bom) -> Result<LoadedPlugin, String> {
    require(files::inside(root, "plugin.json").is_some(), || "`plugin.json` leads outside the plugin".to_owned())?;
    let (manifest, mut plugin) = files::manifest_with(root, &["plugin.json"], bom)?;
    check_manifest(&manifest, &plugin)?;
    plugin.skills = skills::find_all(root, &[], |path| check_skill(root, path));
    if root.join("mcp.json").exists() {
        match server_list(root) {
            Ok(declared) => servers::add(&mut plugin, &declared, |server, entry| check_server(root, server, entry)),
            Err(why) => plugin.dropped_servers.push(format!("{why}, so the client switches MCP off")),
        }
    }
    Ok(plugin)
}

/// Returns the process of an MCP server. The server starts in the plugin's root unless it names another folder.
pub fn launch_server(server: &Server, installed: &InstalledPlugin) -> Launch {
    let variables =
        launch::prefixed(&[""], &[(VARIABLES[0], installed.root_text()), (VARIABLES[1], installed.data_text())]);
    launch::server_with_variables(server, installed, &installed.root, variables)
}

fn check_manifest(manifest: &Object, plugin: &LoadedPlugin) -> Result<(), String> {
    require(files::string(manifest, "$schema") == Some(MANIFEST_SCHEMA), || {
        format!("`$schema` must be `{MANIFEST_SCHEMA}`")
    })?;
    files::require_name(plugin, r"^(?!.*(--|\.\.))[a-z0-9]([a-z0-9.-]{0,62}[a-z0-9])?$")?;
    for key in ["version", "description", "homepage", "repository", "license"] {
        files::check_field(manifest, key, Value::is_string, "a string")?;
    }
    files::check_field(manifest, "keywords", files::is_string_list, "a list of strings")?;
    files::check_field(manifest, "author", is_author, "an object with only the strings `name`, `email` and `url`")
}

fn is_author(value: &Value) -> bool {
    let Some(author) = value.as_object() else { return false };
    files::unknown_key(author, &["name", "email", "url"]).is_none() && author.values().all(Value::is_string)
}

fn check_skill(root: &Path, path: &Path) -> Result<(), String> {
    let is_in_place = path.iter().count() == 3 && files::inside(root, &path.to_string_lossy()).is_some();
    require(is_in_place, || "it must be `skills/<name>/SKILL.md` inside the plugin".to_owned())?;
    let skill = skills::read(root, path)?;
    if let Some(error) = skill.yaml_error {
        return Err(error);
    }
    let has_valid_name = skill
        .name
        .is_some_and(|name| name == skill.folder && matcher::matches("^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$", &name));
    require(has_valid_name, || {
        "its `name` must equal its folder's, in lower-case letters, digits and single hyphens".to_owned()
    })?;
    require(skill.description.is_some_and(|text| text.chars().count() <= 1024), || {
        "it needs a `description` of 1 to 1024 characters".to_owned()
    })?;
    require(skill.compatibility.is_none_or(|text| text.chars().count() <= 500), || {
        "its `compatibility` is over 500 characters".to_owned()
    })
}

fn server_list(root: &Path) -> Result<Object, String> {
    require(files::inside(root, "mcp.json").is_some(), || "`mcp.json` leads outside the plugin".to_owned())?;
    let document = files::object(root, "mcp.json")?;
    let has_exact_keys = document.len() == 2 && files::string(&document, "$schema") == Some(SERVERS_SCHEMA);
    match document.get("mcpServers") {
        Some(Value::Object(declared)) if has_exact_keys => Ok(declared.clone()),
        _ => Err(format!("`mcp.json` must have exactly `$schema` (`{SERVERS_SCHEMA}`) and `mcpServers`")),
    }
}

fn check_server(root: &Path, server: &Server, entry: &Object) -> Result<(), String> {
    require(files::string(entry, "type") == Some("stdio"), || "`type` must be `stdio`".to_owned())?;
    files::allow_only_keys(entry, &["type", "command", "args", "env", "cwd"])?;
    require(server.command.starts_with("./") || !server.command.contains([' ', '$']), || {
        "`command` must be one word, without placeholders".to_owned()
    })?;
    servers::check_command_path(root, &server.command)?;
    require(VARIABLES.iter().all(|name| !server.env.contains_key(*name)), || {
        "`env` must not set `PLUGIN_ROOT` or `PLUGIN_DATA`".to_owned()
    })?;
    let Some(cwd) = &server.cwd else { return Ok(()) };
    let after_placeholder = VARIABLES
        .iter()
        .find_map(|name| cwd.strip_prefix(&format!("${{{name}}}")))
        .filter(|rest| rest.is_empty() || rest.starts_with('/'));
    let path = after_placeholder.map_or(cwd.clone(), |rest| format!("./{rest}"));
    files::dot_path_inside(root, &path)?;
    Ok(())
}
