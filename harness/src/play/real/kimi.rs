//! The real Kimi Code, driven over ACP.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::json;
use walkdir::WalkDir;

use super::kimi_process::{KimiProcess, PAYLOADS, watcher_command};
use super::{HostProcess, LiveHost, Piece, Place, ProbeLayout, Program, RealHostSetup, ToolCall, seen};
use crate::host::InstalledPlugin;
use crate::host::kimi::hooks::{CLOSING, opening};
use crate::host::kimi::load::Kimi;
use crate::model::{Event, Seen, Source};
use crate::play::PlayError;
use crate::plugin::Staged;
use crate::text::between;

/// The files that the host writes for itself under `.kimi-code`.
const OWN_FILES: &[&str] = &[
    ".projects-write-lock",
    "bin",
    "cache",
    "database",
    "device_id",
    "locks",
    "logs",
    "projects.json",
    "session_index.jsonl",
    "sessions",
    "user-history",
    "workspaces.json",
];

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
        point_links_at_source(&installed.root, folder)?;
        let watcher = watcher_command(&installed.home);
        setup.write(PAYLOADS, "")?;
        let entry = json!({
            "id": installed.plugin.name.to_lowercase(), "root": installed.root, "source": "local-path", "enabled": true,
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
            [[hooks]]
            event = "Stop"
            command = watcher
        };
        setup.write(".kimi-code/config.toml", &config.to_string())
    }

    fn own_files(&self, installed: &InstalledPlugin) -> Vec<PathBuf> {
        OWN_FILES.iter().map(|name| installed.home.join(".kimi-code").join(name)).collect()
    }

    fn start(&self, setup: &RealHostSetup) -> Result<Box<dyn HostProcess>, PlayError> {
        let mut launch = setup.launch(&["acp"]);
        launch.env.insert("KIMI_CODE_PLUGIN_MARKETPLACE_URL".to_owned(), format!("{}/marketplace", setup.model_url));
        Ok(Box::new(KimiProcess::start(&launch, &setup.installed.home)?))
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        ToolCall { name: "Bash", arguments: json!({"command": command}) }
    }

    fn plugin_text(&self, piece: &Piece, place: Place) -> Vec<Seen> {
        let (event, source) = match (piece.role.as_str(), place) {
            ("user", Place::AfterReply) => return vec![seen(Source::Reminder, &piece.text, &piece.text)],
            ("user", _) if piece.text.starts_with(&opening(Event::Start)) => (Event::Start, Source::Start),
            ("user", Place::BeforePrompt) => (Event::Prompt, Source::Prompt),
            // In older releases, this message holds the reason why an earlier prompt was blocked.
            ("assistant", Place::BeforePrompt) => (Event::Prompt, Source::Late),
            _ => return Vec::new(),
        };
        // In older releases, the hooks of one prompt share a piece, each in its own wrapper.
        let opening = opening(event);
        let separator = format!("{CLOSING}\n{opening}");
        let texts = between(&piece.text, &opening, CLOSING).into_iter().flat_map(|inner| inner.split(&separator));
        texts.map(|text| seen(source, text, &format!("{opening}{text}{CLOSING}"))).collect()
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

/// Makes each link in the installed copy lead into the folder that it was installed from, as Kimi's installer does.
fn point_links_at_source(copy: &Path, source: &Path) -> io::Result<()> {
    for entry in WalkDir::new(copy).min_depth(1) {
        let entry = entry?;
        if entry.path_is_symlink()
            && let Ok(relative) = entry.path().strip_prefix(copy)
        {
            let destination = source.join(relative).with_file_name(fs::read_link(entry.path())?);
            fs::remove_file(entry.path())?;
            symlink(destination, entry.path())?;
        }
    }
    Ok(())
}
