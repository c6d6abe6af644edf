//! The MCP servers in Kimi Code's manifest. Kimi ignores an unknown key, and drops a server that has a wrong value.

use std::path::Path;

use serde_json::Value;

use super::load::resolve;
use crate::host::common::files::{self, Object, check_field, require};
use crate::host::common::servers;
use crate::model::{LoadedPlugin, Server};

pub(super) fn add(plugin: &mut LoadedPlugin, root: &Path, manifest: &Object) {
    match manifest.get("mcpServers") {
        Some(Value::Object(declared)) => servers::add(plugin, declared, |server, entry| check(root, server, entry)),
        Some(_) => {
            plugin.dropped_servers.push("`mcpServers` must be an inline object, so no MCP server starts".to_owned());
        }
        None => {}
    }
}

fn check(root: &Path, server: &Server, entry: &Object) -> Result<(), String> {
    check_field(entry, "transport", |value| value == "stdio", "`stdio` for a server with a `command`")?;
    check_field(entry, "enabled", |value| value == true, "`true`, or the server stays switched off")?;
    check_field(entry, "deferred", Value::is_boolean, "`true` or `false`")?;
    check_field(entry, "executor", |value| value == "local" || value == "kaos", "`local` or `kaos`")?;
    check_field(entry, "environment_id", |value| value.is_string() && value != "", "a non-empty string")?;
    check_field(entry, "cwd", Value::is_string, "a string")?;
    for key in ["startupTimeoutMs", "toolTimeoutMs"] {
        check_field(entry, key, is_timeout, "a positive whole number")?;
    }
    for key in ["enabledTools", "disabledTools"] {
        check_field(entry, key, files::is_string_list, "a list of strings")?;
    }
    if server.command.contains('/') {
        resolve(root, &server.command)?;
    }
    let has_valid_cwd = server.cwd.as_ref().is_none_or(|cwd| resolve(root, cwd).is_ok());
    require(has_valid_cwd, || "`cwd` must start with `./` and stay inside the plugin".to_owned())
}

fn is_timeout(value: &Value) -> bool {
    files::whole_number(value).is_some_and(|milliseconds| (1..1 << 31).contains(&milliseconds))
}
