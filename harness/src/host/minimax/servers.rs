//! The MCP servers that MiniMax Code accepts, and how it starts them.

use std::path::Path;

use serde_json::Value;

use super::hooks::prepend_host_bin;
use super::layout::Layout;
use super::reading;
use crate::host::common::files::{self, Object, check_field, require};
use crate::host::common::matcher::matches;
use crate::host::common::{launch, servers};
use crate::host::{InstalledPlugin, Launch};
use crate::model::{LoadedPlugin, Server};

const STDIO_KEYS: &[&str] = &["type", "command", "args", "env", "description", "timeout", "tools"];
const REMOTE_KEYS: &[&str] = &["type", "url", "headers", "description", "timeout", "tools"];
/// The only placeholder in a declaration. It does not work in MiniMax's own layout.
const ROOT_PLACEHOLDER: &str = "${CLAUDE_PLUGIN_ROOT}";

/// Adds the servers in the files of MiniMax's own layout. One invalid server makes MiniMax refuse the whole plugin.
pub(super) fn add_own(plugin: &mut LoadedPlugin, root: &Path, paths: &[&str]) -> Result<(), String> {
    let mut all = Object::new();
    for file in paths {
        let mut document = reading::object(root, file)?;
        files::allow_only_keys(&document, &["$schema", "schemaVersion", "mcpServers"])
            .and_then(|()| check_field(&document, "$schema", Value::is_string, "a string"))
            .map_err(|why| format!("in `{file}`, {why}"))?;
        let is_version_1 = document.get("schemaVersion").and_then(files::whole_number) == Some(1);
        let declared = match document.remove("mcpServers") {
            Some(Value::Object(declared)) if is_version_1 && !declared.is_empty() => declared,
            _ => return Err(format!("`{file}` needs `schemaVersion` 1 and an `mcpServers` object with a server")),
        };
        for (name, entry) in declared {
            check_own(root, &name, &entry).map_err(|why| format!("the MCP server `{name}`: {why}"))?;
            require(all.insert(name.clone(), entry).is_none(), || format!("two MCP servers are called `{name}`"))?;
        }
    }
    servers::add(plugin, &all, |_, _| Ok(()));
    Ok(())
}

fn check_own(root: &Path, name: &str, entry: &Value) -> Result<(), String> {
    require(matches(super::own_layout::NAME, name), || {
        "its name must be in lower case, such as `my-server`".to_owned()
    })?;
    let entry = entry.as_object().ok_or("it is not an object")?;
    match files::string(entry, "type") {
        Some("stdio") => files::allow_only_keys(entry, STDIO_KEYS)?,
        Some("streamable-http" | "sse") => return check_remote(entry),
        _ => return Err("`type` must be `stdio`, `streamable-http` or `sse`".to_owned()),
    }
    check_stdio(root, entry)?;
    let command = files::string(entry, "command").unwrap_or_default();
    require(!command.contains(['/', '\\']), || "`command` must not have a slash".to_owned())?;
    let args = entry.get("args").and_then(files::strings).unwrap_or_default();
    require(!args.iter().any(|arg| matches(r"^([A-Za-z]:)?[/\\]", arg)), || {
        "`args` must not hold an absolute path".to_owned()
    })
}

fn check_remote(entry: &Object) -> Result<(), String> {
    files::allow_only_keys(entry, REMOTE_KEYS)?;
    check_common(entry)?;
    check_field(entry, "headers", is_string_map, "an object of strings")?;
    let url = files::string(entry, "url").and_then(|url| url::Url::parse(url).ok());
    require(url.is_some_and(|url| ["http", "https"].contains(&url.scheme())), || "`url` must be an HTTP URL".to_owned())
}

/// Adds the servers of a plugin in the Claude or Codex layout. An invalid server is dropped, but a file that cannot be
/// read makes MiniMax refuse the whole plugin.
pub(super) fn add_other(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object) -> Result<(), String> {
    let mut documents = Vec::new();
    if root.join(".mcp.json").is_file() {
        documents.push(reading::object(root, ".mcp.json")?);
    }
    match manifest.get("mcpServers") {
        Some(Value::Object(inline)) => documents.push(inline.clone()),
        declared => {
            for file in super::other_layouts::paths(declared) {
                documents.push(reading::object(root, file)?);
            }
        }
    }
    let mut all = Object::new();
    for document in &documents {
        for (name, entry) in document.get("mcpServers").and_then(Value::as_object).unwrap_or(document) {
            all.entry(name).or_insert_with(|| entry.clone());
        }
    }
    let extra_keys: &[&str] = if Layout::of(plugin) == Layout::Codex { &["oauth", "scopes"] } else { &["oauth"] };
    servers::add(plugin, &all, |_, entry| {
        files::allow_only_keys(entry, &[STDIO_KEYS, REMOTE_KEYS, extra_keys].concat())?;
        let is_stdio = files::string(entry, "type").is_none_or(|kind| ["", "stdio"].contains(&kind.trim()));
        require(is_stdio, || "`type` must be `stdio` for a server with a `command`".to_owned())?;
        check_stdio(root, entry)
    });
    Ok(())
}

fn check_stdio(root: &Path, entry: &Object) -> Result<(), String> {
    check_common(entry)?;
    check_field(entry, "args", files::is_string_list, "a list of strings")?;
    check_field(entry, "env", is_string_map, "an object of strings")?;
    let command = entry.get("command").filter(|command| is_text(command)).and_then(Value::as_str);
    let command = command.ok_or("it has no `command`")?.replace(ROOT_PLACEHOLDER, ".");
    if is_relative_path(&command) {
        reading::existing(root, &command)?;
    }
    let args = entry.get("args").and_then(files::strings).unwrap_or_default();
    match args.iter().find(|arg| is_relative_path(arg) && files::inside(root, arg).is_none()) {
        Some(arg) => Err(format!("`{arg}` is outside the plugin")),
        None => Ok(()),
    }
}

fn check_common(entry: &Object) -> Result<(), String> {
    check_field(entry, "timeout", |value| files::whole_number(value) >= Some(1), "a positive whole number")?;
    check_field(entry, "description", is_text, "a non-empty string")?;
    check_field(entry, "tools", is_tool_list, "a list of objects with `name`, `description` and `inputSchema`")
}

fn is_tool_list(value: &Value) -> bool {
    let is_tool = |tool: &Object| {
        files::unknown_key(tool, &["name", "description", "inputSchema"]).is_none()
            && files::string(tool, "name").is_some_and(|name| matches(r"^[\w.-]{1,80}$", name.trim()))
            && tool.get("description").is_none_or(is_text)
            && tool.get("inputSchema").is_none_or(Value::is_object)
    };
    value.as_array().is_some_and(|tools| tools.iter().all(|tool| tool.as_object().is_some_and(is_tool)))
}

fn is_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.trim().is_empty())
}

fn is_string_map(value: &Value) -> bool {
    value.as_object().is_some_and(|map| map.values().all(Value::is_string))
}

fn is_relative_path(text: &str) -> bool {
    text.starts_with("./") || text.starts_with("../")
}

/// Returns the process of a server. It starts in HOME, and a `./` argument is made absolute.
pub(super) fn launch(server: &Server, installed: &InstalledPlugin) -> Launch {
    let absolute = |arg: &String| {
        arg.strip_prefix("./").map_or(arg.clone(), |path| installed.root.join(path).display().to_string())
    };
    let server = Server { args: server.args.iter().map(absolute).collect(), ..server.clone() };
    let mut installed = installed.clone();
    prepend_host_bin(&mut installed.env, &installed.home);
    let expand = |text: &str| match Layout::of(&installed.plugin) {
        Layout::Own => text.to_owned(),
        Layout::Claude | Layout::Codex => text.replace(ROOT_PLACEHOLDER, &installed.root_text()),
    };
    launch::server(&server, &installed, &installed.home, expand)
}
