//! The Qoder CLI dialect. Qoder sends its own recap prompts through the prompt hook.

use serde_json::json;

use super::{Hooks, Host};
use crate::package::{WindowsShell, hooks_file, manifest};
use crate::places::variable;

pub const HOST: Host = Host {
    name: "qoder",
    hooks: Some(Hooks {
        host_prompt_prefixes: &[
            "你正在为 Qoder",
            "You are writing a brief session recap for Qoder",
            "You are writing a short session recap for Qoder",
        ],
        continuation: |reason| json!({"decision": "deny", "reason": reason}),
        // Qoder cuts context after 10,000 UTF-16 units.
        ..Hooks::standard(5000)
    }),
    files: |platforms| {
        vec![
            manifest(".qoder-plugin/plugin.json", json!({"skills": "./skills/"})),
            hooks_file("$QODER_PLUGIN_ROOT", WindowsShell::GitBash, platforms, 20),
        ]
    },
    data_folder: Some(|| variable("QODER_PLUGIN_DATA")),
    ..Host::DEFAULT
};
