//! The Kimi Code dialect.
//!
//! A prompt is a list of parts, and only a denial continues a turn. Older releases, such as 2.1.0, discard the output
//! of SessionStart and show `additionalContext` as raw JSON. So all context goes with a prompt, as plain text.

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::hooks::string;
use super::{Hook, Hooks, Host};
use crate::event::Delivery;
use crate::package::{File, McpCommand, Platforms, WindowsShell, hook_handler, manifest};

const MAX_CHARS: usize = 50_000;

pub const HOST: Host = Host {
    name: "kimi",
    hooks: Some(Hooks {
        delivery: Delivery { at_session_start: false, after_compaction: false, max_chars: MAX_CHARS, has_shell: true },
        prompt,
        continuation: |reason| json!({"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": reason}}),
        ..Hooks::standard(MAX_CHARS)
    }),
    files,
    mcp: true,
    ..Host::DEFAULT
};

#[derive(Deserialize)]
struct Part<'a> {
    #[serde(borrow)]
    text: Option<&'a RawValue>,
}

fn prompt(value: &RawValue) -> Option<String> {
    let Ok(parts) = Vec::<Part<'_>>::deserialize(value) else {
        return string(value);
    };
    // An inline skill comes as a part of its own, which holds the skill's whole body.
    let is_skill = |text: &str| text.contains("<skill-loaded ") && text.trim_end().ends_with("</skill-loaded>");
    let texts: Vec<_> = parts.iter().filter_map(|part| string(part.text?)).filter(|text| !is_skill(text)).collect();
    Some(texts.join("\n"))
}

fn files(platforms: &Platforms) -> Vec<File> {
    // Any other key, even `type`, makes Kimi drop the hook.
    let hooks = Hook::ALL.map(|hook| {
        let mut handler = hook_handler("$KIMI_PLUGIN_ROOT", WindowsShell::Cmd, platforms, hook, 20);
        handler["event"] = json!(hook.event_name());
        handler
    });
    let mcp = McpCommand::new(".", platforms);
    let server = json!({"command": mcp.command, "args": mcp.args});
    let mut files = vec![manifest(
        "kimi.plugin.json",
        json!({"skills": "./skills/", "hooks": hooks, "mcpServers": {"respire": server}}),
    )];
    files.extend(mcp.script);
    files
}
