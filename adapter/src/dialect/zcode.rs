//! The ZCode dialect. ZCode ignores plain text, so context is sent as JSON.

use serde_json::json;

use super::{Hooks, Host};
use crate::package::{WindowsShell, hooks_file, manifest, marketplace};
use crate::places::variable;

pub const HOST: Host = Host {
    name: "zcode",
    hooks: Some(Hooks {
        context: |hook, text| {
            json!({"hookSpecificOutput": {"hookEventName": hook.event_name(), "additionalContext": text}}).to_string()
        },
        // ZCode reads 32,768 bytes of output.
        ..Hooks::standard(8000)
    }),
    files: |platforms| {
        vec![
            manifest(".zcode-plugin/plugin.json", json!({"skills": "./skills"})),
            marketplace(".claude-plugin/marketplace.json"),
            hooks_file("$ZCODE_PLUGIN_ROOT", WindowsShell::Cmd, platforms, 20),
        ]
    },
    data_folder: Some(|| variable("ZCODE_PLUGIN_DATA")),
    ..Host::DEFAULT
};
