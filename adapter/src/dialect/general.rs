//! The package for any Agent Plugins 1.0 client. That format has no hooks, so it holds a skill and the MCP bridge.

use serde_json::json;

use super::Host;
use crate::package::{File, LAUNCHER, manifest};
use crate::places::variable;

const SCHEMAS: &str = "https://agent-plugins.org/schemas/1.0.0";

pub const HOST: Host = Host {
    name: "general",
    files,
    mcp: true,
    inject: true,
    data_folder: Some(|| variable("PLUGIN_DATA")),
    engine_variable: Some("RESPITE_RSRS"),
    ..Host::DEFAULT
};

fn files() -> Vec<File> {
    let server = json!({"type": "stdio", "command": "sh", "args": [format!("${{PLUGIN_ROOT}}/{LAUNCHER}"), "mcp"]});
    vec![
        manifest("plugin.json", json!({"$schema": format!("{SCHEMAS}/plugin.schema.json")})),
        File::json(
            "mcp.json",
            &json!({"$schema": format!("{SCHEMAS}/mcp.schema.json"), "mcpServers": {"respire": server}}),
        ),
    ]
}
