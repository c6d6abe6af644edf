//! The dialect of WorkBuddy and CodeBuddy Code.
//!
//! A Stop reminder comes back as a prompt. A hook that times out blocks the user's prompt.

use serde_json::json;

use super::{Hooks, Host};
use crate::event::Delivery;
use crate::package::{WindowsShell, hooks_file, manifest, marketplace};
use crate::places::variable;

const MAX_CHARS: usize = 30_000;

pub const HOST: Host = Host {
    name: "workbuddy",
    hooks: Some(Hooks {
        delivery: Delivery { at_session_start: true, after_compaction: false, max_chars: MAX_CHARS, has_shell: true },
        host_prompt_prefixes: &["Stop hook feedback:"],
        ..Hooks::standard(MAX_CHARS)
    }),
    files: |platforms| {
        vec![
            manifest(".codebuddy-plugin/plugin.json", json!({"skills": "./skills"})),
            marketplace(".codebuddy-plugin/marketplace.json"),
            // CodeBuddy uses Git Bash, which can run this form too. The desktop app is reported to use `cmd`.
            hooks_file("$CODEBUDDY_PLUGIN_ROOT", WindowsShell::Cmd, platforms, 20),
        ]
    },
    data_folder: Some(|| variable("CODEBUDDY_PLUGIN_DATA")),
    engine_variable: Some("RESPITE_RSRS"),
    ..Host::DEFAULT
};
