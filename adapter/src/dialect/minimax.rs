//! The MiniMax Code dialect.
//!
//! MiniMax filters a hook's environment and limits a hook to 10 s. It silently rejects a package that breaks any of its
//! rules.

use std::env;
use std::path::PathBuf;

use serde_json::json;

use super::{Hooks, Host};
use crate::package::{File, McpCommand, NAME, Platforms, SKILL, WindowsShell, hooks_file, manifest};
use crate::places::variable;

pub const HOST: Host = Host {
    name: "minimax",
    // Output over 65,536 bytes is dropped whole.
    hooks: Some(Hooks::standard(15_000)),
    files,
    max_file_bytes: Some(16 << 20),
    mcp: true,
    data_folder: Some(data_folder),
    passes_environment: false,
    engine_variable: None,
    ..Host::DEFAULT
};

/// Finds the plugin's data folder. Only hooks are told where it is, but the MCP bridge must read the same config.
fn data_folder() -> Option<PathBuf> {
    variable("PLUGIN_DATA").or_else(|| {
        let minimax = variable("MINIMAX_DATA_DIR").or_else(|| Some(env::home_dir()?.join(".minimax")))?;
        Some(minimax.join("v2/plugin-data/hooks").join(NAME))
    })
}

fn files(platforms: &Platforms) -> Vec<File> {
    let mcp = McpCommand::on_path(".", platforms);
    let server = json!({"type": "stdio", "command": mcp.command, "args": mcp.args});
    let mut files = vec![
        manifest(
            ".minimax-plugin/plugin.json",
            json!({
                "schemaVersion": 1,
                "displayName": "Respire",
                "author": "respire-conform",
                "icon": "icon.png",
                "category": "Productivity",
                "exampleQueries": ["remember: releases are cut on Tuesdays"],
                "apps": [],
                "mcpServers": ["respire.mcp.json"],
                "skills": [SKILL],
                "hooks": ["hooks/hooks.json"],
            }),
        ),
        hooks_file("$PLUGIN_ROOT", WindowsShell::OwnCommandInCmd, platforms, 10),
        File::json("respire.mcp.json", &json!({"schemaVersion": 1, "mcpServers": {"respire": server}})),
        File::new("icon.png", include_bytes!("../../assets/icon.png")),
    ];
    files.extend(mcp.script);
    files
}
