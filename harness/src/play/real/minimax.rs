//! The real MiniMax Code, driven over ACP.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{
    Acp, HARMLESS_COMMAND, HARMLESS_OUTPUT, HostProcess, LiveHost, Piece, Place, ProbeLayout, Program, RealHostSetup,
    ToolCall, seen,
};
use crate::host::InstalledPlugin;
use crate::host::common::hook_file::DEFAULT_FILE;
use crate::host::minimax::hooks::{CLOSING, OPENING};
use crate::host::minimax::load::{MiniMax, OWN_MANIFEST};
use crate::model::{LoadedPlugin, Seen, Source, folder_name};
use crate::play::PlayError;
use crate::plugin::copy_tree;

/// The files that the host writes for itself under `.minimax`.
const OWN_FILES: &[&str] = &[
    ".builtin-skills",
    ".config-state.json",
    "agents",
    "auth",
    "background-tasks",
    "bin",
    "integrations",
    "mcp-runtime-names.json",
    "run",
    "sessions",
    "shims",
    "v2/migration",
    "v2/observability",
    "v2/plugin-hook-cache",
    "v2/runtime-owner-leases",
    "v2/sessions",
    "v2/sqlite",
];
/// The tool result when the user declines a tool. When a hook denies the tool, the result is only the hook's reason.
const DECLINED: &str = "Permission denied by user for bash";

impl LiveHost for MiniMax {
    fn program(&self) -> Program {
        Program {
            name: "mcode",
            install_command: "npm install --global @minimax-ai/code",
            offline_env: &[("MCODE_OFFLINE", "1"), ("MCODE_DISABLE_TELEMETRY", "1"), ("DO_NOT_TRACK", "1")],
        }
    }

    fn copied_from(&self, plugin: &LoadedPlugin) -> Option<PathBuf> {
        Some(Path::new(".minimax/plugins").join(folder_name(&plugin.name)))
    }

    fn install(&self, setup: &RealHostSetup, folder: &Path) -> Result<(), PlayError> {
        // The host refuses links, so nothing can be shared with `folder`.
        copy_tree(folder, &setup.installed.root)?;
        let provider = json!({
            "name": "mock", "kind": "custom", "enabled": true, "api": "openai-completions",
            "options": {"baseURL": setup.model_url, "authMode": "api-key", "apiKey": "dummy"},
            "models": {"mock": {
                "limit": {"context": 10_000_000}, "capabilities": {"support_image": true},
                "reasoning": true, "thinking_config": {"mode": "switchable", "default_value": "true"},
            }},
        });
        // With `ptc`, the shell is offered only inside another tool.
        let config = json!({
            "offline": true, "custom_provider": {"mock": provider}, "defaultModel": "custom_provider:mock/mock",
            "beta": {"ptc": false},
        });
        setup.write(".minimax/config.yaml", &config.to_string())?;
        setup.write(".minimax/permission.json", &json!({"ask": ["bash"]}).to_string())
    }

    fn own_files(&self, installed: &InstalledPlugin) -> Vec<PathBuf> {
        let in_home = OWN_FILES.iter().map(|name| installed.home.join(".minimax").join(name));
        in_home.chain([installed.tmp.join("minimax-plugin-hooks")]).collect()
    }

    /// Starts the host, and allows the harmless command. The host adds a tool hook's context only to the result of a
    /// command that ran.
    fn start(&self, setup: &RealHostSetup) -> Result<Box<dyn HostProcess>, PlayError> {
        Ok(Box::new(Acp::start(&setup.launch(&["acp"]))?.allowing(HARMLESS_COMMAND)))
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        ToolCall { name: "bash", arguments: json!({"command": command}) }
    }

    /// Returns the text inside the host's wrapper. Start hooks and prompt hooks share one wrapper, so all of the text
    /// counts as coming from prompt hooks.
    fn plugin_text(&self, piece: &Piece, place: Place) -> Vec<Seen> {
        let source = match (piece.role.as_str(), place) {
            ("user", Place::AfterReply) => return vec![seen(Source::Reminder, &piece.text, &piece.text)],
            ("user", Place::Prompt) => Source::Prompt,
            ("tool", Place::AfterTool) => Source::Tool,
            _ => return Vec::new(),
        };
        let Some((_, rest)) = piece.text.split_once(OPENING) else { return Vec::new() };
        let Some((text, _)) = rest.rsplit_once(CLOSING) else { return Vec::new() };
        vec![seen(source, text, &format!("{OPENING}{text}{CLOSING}"))]
    }

    fn probe_layout(&self) -> ProbeLayout {
        ProbeLayout {
            manifest_file: OWN_MANIFEST,
            manifest: json!({
                "schemaVersion": 1, "author": "respire-conform", "icon": "icon.png", "category": "Other",
                "exampleQueries": [], "apps": [], "mcpServers": [], "skills": [], "hooks": [DEFAULT_FILE],
            }),
            files: &[("icon.png", b"The host does not read it.")],
            inline_hooks: false,
            faults_stay_local: true,
        }
    }

    fn denial(&self, tool_result: &str) -> Option<String> {
        if tool_result.starts_with(DECLINED) || tool_result.contains(HARMLESS_OUTPUT) {
            return None;
        }
        Some(tool_result.to_owned())
    }
}
