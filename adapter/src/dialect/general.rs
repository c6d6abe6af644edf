//! The package for any Agent Plugins 1.0 client. That format has no hooks, so it holds a skill and the MCP bridge.

use serde_json::json;

use super::Host;
use crate::package::{File, McpCommand, Platforms, manifest};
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

fn files(platforms: &Platforms) -> Vec<File> {
    let mcp = McpCommand::new("${PLUGIN_ROOT}", platforms);
    let server = json!({"type": "stdio", "command": mcp.command, "args": mcp.args});
    let mut files = vec![
        manifest("plugin.json", json!({"$schema": format!("{SCHEMAS}/plugin.schema.json")})),
        File::json(
            "mcp.json",
            &json!({"$schema": format!("{SCHEMAS}/mcp.schema.json"), "mcpServers": {"respire": server}}),
        ),
    ];
    files.extend(mcp.script);
    files
}
