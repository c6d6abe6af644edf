//! The real Kimi Code, driven over ACP.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Acp, HostProcess, LiveHost, Piece, Place, ProbeLayout, Program, RealHostSetup, ToolCall, seen};
use crate::host::InstalledPlugin;
use crate::host::kimi::load::Kimi;
use crate::model::{Seen, Source};
use crate::play::PlayError;
use crate::plugin::Staged;
use crate::text::between;

/// The start of the wrapper that the host puts around the text of a prompt hook.
const OPENING: &str = "<hook_result hook_event=\"UserPromptSubmit\">\n";
const CLOSING: &str = "\n</hook_result>";
/// The files that the host writes for itself under `.kimi-code`.
const OWN_FILES: &[&str] =
    &["sessions", "session_index.jsonl", "logs", "cache", "workspaces.json", "device_id", "user-history", "bin"];

impl LiveHost for Kimi {
    fn program(&self) -> Program {
        Program {
            name: "kimi",
            install_command: "npm install --global @moonshot-ai/kimi-code",
            offline_env: &[
                ("KIMI_DISABLE_TELEMETRY", "1"),
                ("KIMI_CODE_NO_AUTO_UPDATE", "1"),
                ("KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START", "0"),
            ],
        }
    }

    /// Writes the files that an installation would leave. The host itself installs only from its terminal interface.
    fn install(&self, setup: &RealHostSetup, folder: &Path) -> Result<(), PlayError> {
        let installed = &setup.installed;
        let url = setup.model_url.as_str();
        Staged::unshared(folder).install(&installed.root)?;
        let entry = json!({
            "id": installed.plugin.name, "root": installed.root, "source": "local-path", "enabled": true,
            "installedAt": "2026-01-01T00:00:00Z",
        });
        setup.write(".kimi-code/plugins/installed.json", &json!({"version": 1, "plugins": [entry]}).to_string())?;
        let config = toml::toml! {
            default_model = "mock"
            telemetry = false
            [providers.mock]
            type = "openai"
            base_url = url
            api_key = "dummy"
            [models.mock]
            provider = "mock"
            model = "mock"
            max_context_size = 10_000_000
            capabilities = ["image_in", "tool_use"]
        };
        setup.write(".kimi-code/config.toml", &config.to_string())
    }

    fn own_files(&self, installed: &InstalledPlugin) -> Vec<PathBuf> {
        OWN_FILES.iter().map(|name| installed.home.join(".kimi-code").join(name)).collect()
    }

    fn start(&self, setup: &RealHostSetup) -> Result<Box<dyn HostProcess>, PlayError> {
        let mut launch = setup.launch(&["acp"]);
        launch.env.insert("KIMI_CODE_PLUGIN_MARKETPLACE_URL".to_owned(), format!("{}/marketplace", setup.model_url));
        Ok(Box::new(Acp::start(&launch)?))
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        ToolCall { name: "Bash", arguments: json!({"command": command}) }
    }

    fn plugin_text(&self, piece: &Piece, place: Place) -> Vec<Seen> {
        let source = match (piece.role.as_str(), place) {
            ("user", Place::AfterReply) => return vec![seen(Source::Reminder, &piece.text, &piece.text)],
            ("user", Place::BeforePrompt) => Source::Prompt,
            // This message holds the reason why an earlier prompt was blocked.
            ("assistant", Place::BeforePrompt) => Source::Late,
            _ => return Vec::new(),
        };
        // The hooks of one prompt share a message, each in its own wrapper.
        let separator = format!("{CLOSING}\n{OPENING}");
        let texts = between(&piece.text, OPENING, CLOSING).into_iter().flat_map(|inner| inner.split(&separator));
        texts.map(|text| seen(source, text, &format!("{OPENING}{text}{CLOSING}"))).collect()
    }

    fn probe_layout(&self) -> ProbeLayout {
        ProbeLayout {
            manifest_file: "kimi.plugin.json",
            manifest: json!({}),
            files: &[],
            inline_hooks: true,
            faults_stay_local: true,
        }
    }

    fn denial(&self, tool_result: &str) -> Option<String> {
        let (_, reason) = tool_result.split_once("<system>ERROR: Tool execution failed.</system>\n")?;
        if reason.contains("was not run because the user rejected") {
            return None;
        }
        Some(reason.to_owned())
    }

    fn cannot_submit(&self, prompt: &str) -> Option<&'static str> {
        prompt.starts_with('/').then_some("over ACP, Kimi takes a prompt that starts with `/` for a command of its own")
    }
}
