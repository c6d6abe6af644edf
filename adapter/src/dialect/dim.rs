//! The dialect of Dim 0.5.
//!
//! Little is known about Dim, so the package uses only forms that other plugins report to work.

use serde_json::json;

use super::{Hooks, Host};
use crate::package::{WindowsShell, hooks_file, manifest, marketplace};

pub const HOST: Host = Host {
    name: "dim",
    // Dim's limit is unknown, so the smallest limit of any other host is used.
    hooks: Some(Hooks::standard(2400)),
    files: |platforms| {
        vec![
            manifest(".codex-plugin/plugin.json", json!({"skills": "./skills/", "hooks": "./hooks/hooks.json"})),
            marketplace(".claude-plugin/marketplace.json"),
            // The host replaces this form as text; it is not known to set the variable.
            hooks_file("${CLAUDE_PLUGIN_ROOT}", WindowsShell::OwnCommandInAnyShell, platforms, 20),
        ]
    },
    engine_variable: Some("RESPITE_RSRS"),
    ..Host::DEFAULT
};
