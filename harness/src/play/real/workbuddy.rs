//! The real CodeBuddy Code CLI, driven headless over JSON lines. Its ACP mode needs an account.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::json;
use walkdir::WalkDir;

use super::{
    HostConnection, HostProcess, LiveHost, Piece, Place, ProbeLayout, Program, RealHostSetup, ToolCall, run_to_end,
    seen,
};
use crate::host::InstalledPlugin;
use crate::host::workbuddy::hooks::{CLOSING, DENIED, FEEDBACK, OPENING, without_wrapper};
use crate::host::workbuddy::load::{MANIFESTS, MARKETS, WorkBuddy};
use crate::model::{Seen, Source};
use crate::os::now_ms;
use crate::play::PlayError;
use crate::scenario::{Markers, Prompt};
use crate::text::between;

/// The files that the host writes for itself under `.codebuddy`.
const OWN_FILES: &[&str] = &[
    "local_storage",
    "logs",
    "plugins/.last_inuse_sweep",
    "plugins/installed_plugins.json",
    "plugins/known_marketplaces.json",
    "projects",
    "sessions",
    "traces",
    "user-state.json",
];
/// A folder in the plugin's root. Each process of the host creates a file there when it has loaded the plugin.
const IN_USE: &str = ".in_use";
/// The text that the host logs when it has loaded its plugins, even if it skipped all of them.
const LOADED: &str = "active plugins refreshed";
/// The text that the host logs when SessionStart is over, with or without hooks.
const STARTED: &str = "executeSessionStartHooks source=";
/// The longest wait for a text in the log.
const MAX_LOG_WAIT: Duration = Duration::from_secs(60);
/// The pause after loading. Without it, the first prompt can overtake SessionStart and give it its `generation_id`.
const PAUSE_AFTER_LOADING: Duration = Duration::from_secs(1);
const HEADLESS_ARGUMENTS: &[&str] =
    &["-p", "--model", "mock", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];

/// The host in headless mode. A process has only one session, so the process starts when the session is opened.
struct Headless {
    setup: RealHostSetup,
    connection: Option<HostConnection>,
    /// The size that each log had before the session was opened.
    old_log_bytes: BTreeMap<PathBuf, usize>,
}

impl LiveHost for WorkBuddy {
    fn program(&self) -> Program {
        Program {
            name: "codebuddy",
            // The program is `codebuddy_agent_sdk/bin/codebuddy-headless` in that package.
            install_command: "pip install codebuddy-agent-sdk",
            offline_env: &[
                ("DISABLE_TELEMETRY", "1"),
                ("DISABLE_GALILEO", "1"),
                ("DISABLE_AUTOUPDATER", "1"),
                ("DISABLE_ERROR_REPORTING", "1"),
                ("CODEBUDDY_SKIP_BUILTIN_MARKETPLACE", "1"),
                ("CODEBUDDY_REMOTE_CONFIG_DISABLED", "1"),
                ("CODEBUDDY_DISABLE_AUTO_MEMORY", "1"),
                ("CODEBUDDY_PROMPT_SUGGESTION_DISABLED", "1"),
                ("CODEBUDDY_CODE_DISABLE_SESSION_SUMMARY", "1"),
                ("CODEBUDDY_CODE_DISABLE_TERMINAL_TITLE", "1"),
                ("CODEBUDDY_DISABLE_SHELL_SNAPSHOT", "1"),
                ("CODEBUDDY_DISABLE_HOT_RELOAD", "1"),
            ],
        }
    }

    fn install(&self, setup: &RealHostSetup, folder: &Path) -> Result<(), PlayError> {
        let model = json!({
            "id": "mock", "name": "mock", "vendor": "OpenAI", "apiKey": "dummy",
            "url": format!("{}/chat/completions", setup.model_url),
            "maxInputTokens": 10_000_000, "maxOutputTokens": 4096, "supportsToolCall": true,
        });
        setup.write(".codebuddy/models.json", &json!({"models": [model]}).to_string())?;
        setup.write(".codebuddy/settings.json", &json!({"permissions": {"ask": ["Bash"]}}).to_string())?;
        let market = setup.marketplace(folder, MARKETS[0])?;
        let plugin = &setup.installed.plugin;
        // This is what `plugin marketplace add` writes. Starting the host for it would take seconds.
        let known = json!({plugin.market_name(): {
            "manifestName": plugin.market_name(), "type": "directory", "source": {"source": "directory", "path": market},
            "installLocation": market, "lastUpdated": jiff::Timestamp::now().to_string(), "autoUpdate": false,
        }});
        setup.write(".codebuddy/plugins/known_marketplaces.json", &known.to_string())?;
        let install = setup.launch(&["plugin", "install", &format!("{}@{}", plugin.name, plugin.market_name())]);
        run_to_end(&install).map_err(|cause| PlayError::Refused(cause.to_string()))?;
        Ok(())
    }

    fn own_files(&self, installed: &InstalledPlugin) -> Vec<PathBuf> {
        let in_tmp = std::fs::read_dir(&installed.tmp).into_iter().flatten().flatten();
        let unpacked = in_tmp.filter(|entry| entry.file_name().to_string_lossy().starts_with(".bun-"));
        let in_home = OWN_FILES.iter().map(|name| installed.home.join(".codebuddy").join(name));
        let others = [installed.home.join(".cache/dconf"), installed.root.join(IN_USE)];
        in_home.chain(unpacked.map(|entry| entry.path())).chain(others).collect()
    }

    fn start(&self, setup: &RealHostSetup) -> Result<Box<dyn HostProcess>, PlayError> {
        Ok(Box::new(Headless { setup: setup.clone(), connection: None, old_log_bytes: BTreeMap::new() }))
    }

    fn one_session_a_process(&self) -> bool {
        true
    }

    fn resumes_without_context(&self) -> bool {
        true
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        ToolCall { name: "Bash", arguments: json!({"command": command, "description": "Run a command"}) }
    }

    /// Returns a hook's context or a reminder. Start hooks and prompt hooks get the same wrapper in the same place, so
    /// the text of both counts as coming from prompt hooks.
    fn plugin_text(&self, piece: &Piece, place: Place) -> Vec<Seen> {
        if piece.role != "user" {
            return Vec::new();
        }
        let text = piece.text.as_str();
        let continues_turn = place == Place::AfterReply;
        if let Some(context) = between(text, OPENING, CLOSING) {
            let source = if continues_turn { Source::Late } else { Source::Prompt };
            return vec![seen(source, context, text)];
        }
        if continues_turn
            && let Some(feedback) = without_wrapper(text).strip_prefix(FEEDBACK)
            && let Some((_, reason)) = feedback.split_once("]: ")
        {
            return vec![seen(Source::Reminder, reason, text)];
        }
        Vec::new()
    }

    fn probe_layout(&self) -> ProbeLayout {
        ProbeLayout {
            manifest_file: MANIFESTS[0],
            manifest: json!({}),
            files: &[],
            inline_hooks: false,
            faults_stay_local: false,
        }
    }

    fn denial(&self, tool_result: &str) -> Option<String> {
        tool_result.strip_prefix(DENIED).map(str::to_owned)
    }
}

impl Headless {
    /// Waits until the host has logged `text` since the session was opened.
    fn await_in_logs(&self, text: &str) {
        let has_text = |log: PathBuf| {
            let content = std::fs::read(&log).unwrap_or_default();
            let old_bytes = self.old_log_bytes.get(&log).copied().unwrap_or_default();
            String::from_utf8_lossy(content.get(old_bytes..).unwrap_or(&content)).contains(text)
        };
        let deadline = Instant::now() + MAX_LOG_WAIT;
        while !self.logs().any(has_text) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    fn logs(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = WalkDir::new(self.setup.installed.home.join(".codebuddy/logs")).into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
    }
}

impl HostProcess for Headless {
    fn open(&mut self, resume: Option<&str>) -> Result<String, PlayError> {
        let id = resume.map_or_else(|| Markers::new(now_ms()).uuid("live", "session"), str::to_owned);
        // Without `--continue`, a resumed session never gets the start hooks' text.
        let session: &[&str] = if resume.is_some() { &["--continue", "--resume", &id] } else { &["--session-id", &id] };
        self.connection = None;
        let size_of = |log: &Path| log.metadata().map_or(0, |file| file.len() as usize);
        self.old_log_bytes = self.logs().map(|log| (log.clone(), size_of(&log))).collect();
        self.connection = Some(HostConnection::start(&self.setup.launch(&[HEADLESS_ARGUMENTS, session].concat()))?);
        // No hook runs for a prompt that comes before the host has loaded its plugins. No real user types that fast.
        self.await_in_logs(LOADED);
        std::thread::sleep(PAUSE_AFTER_LOADING);
        Ok(id)
    }

    fn turn(&mut self, prompt: &Prompt) -> Result<Option<String>, PlayError> {
        let connection = self.connection.as_mut().ok_or_else(|| PlayError::Host("no session is open".to_owned()))?;
        connection.send(&json!({"type": "user", "message": {"role": "user", "content": prompt.parts.join("\n")}}));
        loop {
            let message = connection.receive()?;
            if message["request"]["subtype"] == "can_use_tool" {
                let refusal =
                    json!({"allowed": false, "behavior": "deny", "reason": "Declined", "message": "Declined"});
                let response = json!({"subtype": "success", "request_id": message["request_id"], "response": refusal});
                connection.send(&json!({"type": "control_response", "response": response}));
            } else if message["type"] == "result" {
                let text = message["result"].as_str().or(message["errors"][0].as_str());
                // SessionStart runs beside the first prompt's hooks, so it can outlast a turn whose prompt is blocked.
                self.await_in_logs(STARTED);
                return Ok(text.map(str::to_owned));
            }
        }
    }
}
