//! The Codex dialect.
//!
//! Codex reads output that starts with `[` or `{` as JSON. The user's approval of the hooks covers every file in the
//! plugin's folder.

use serde_json::json;

use super::{Hooks, Host};
use crate::package::{WindowsShell, hooks_file, manifest, marketplace};
use crate::places::variable;

pub const HOST: Host = Host {
    name: "codex",
    // Codex cuts context after 10,000 bytes.
    hooks: Some(Hooks::standard(2400)),
    files: |platforms| {
        vec![
            manifest(".codex-plugin/plugin.json", json!({"skills": "./skills/"})),
            marketplace(".agents/plugins/marketplace.json"),
            hooks_file("$PLUGIN_ROOT", WindowsShell::OwnCommandInAnyShell, platforms, 20),
        ]
    },
    data_folder: Some(|| variable("PLUGIN_DATA")),
    // Editing a config file in the plugin's folder would switch the hooks off.
    config_in_root: false,
    engine_variable: Some("RESPIRE_RSRS_PATH"),
    ..Host::DEFAULT
};
