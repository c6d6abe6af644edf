//! The real CodeBuddy Code CLI, driven headless over JSON lines. Its ACP mode needs an account.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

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

/// Under `.codebuddy`.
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
/// In the plugin's root. Each process of the host leaves a file there once it has loaded the plugin.
const IN_USE: &str = ".in_use";
/// A plugin that is not loaded by then is one that the host passes over.
const LOADING: Duration = Duration::from_secs(20);
/// SessionStart follows the loading. A prompt that overtakes it lends it its `generation_id`.
const STARTING: Duration = Duration::from_secs(1);
const HEADLESS: &[&str] =
    &["-p", "--model", "mock", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];

/// A process holds one session, so it starts when that is opened.
struct Headless {
    at: RealHostSetup,
    connection: Option<HostConnection>,
}

impl LiveHost for WorkBuddy {
    fn program(&self) -> Program {
        Program {
            name: "codebuddy",
            // The program is `codebuddy_agent_sdk/bin/codebuddy-headless` in that package.
            install_command: "pip install codebuddy-agent-sdk",
            quiet: &[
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

    fn install(&self, at: &RealHostSetup, folder: &Path) -> Result<(), PlayError> {
        let model = json!({
            "id": "mock", "name": "mock", "vendor": "OpenAI", "apiKey": "dummy",
            "url": format!("{}/chat/completions", at.model_url),
            "maxInputTokens": 10_000_000, "maxOutputTokens": 4096, "supportsToolCall": true,
        });
        at.write(".codebuddy/models.json", &json!({"models": [model]}).to_string())?;
        at.write(".codebuddy/settings.json", &json!({"permissions": {"ask": ["Bash"]}}).to_string())?;
        let (market, plugin) = (at.marketplace(folder, MARKETS[0])?, &at.installed.plugin);
        run_to_end(&at.launch(&["plugin", "marketplace", "add", &market]))?;
        let install = at.launch(&["plugin", "install", &format!("{}@{}", plugin.name, plugin.market_name())]);
        run_to_end(&install).map(drop).map_err(|cause| PlayError::Refused(cause.to_string()))
    }

    fn own_files(&self, installed: &InstalledPlugin) -> Vec<PathBuf> {
        let in_tmp = std::fs::read_dir(&installed.tmp).into_iter().flatten().flatten();
        let unpacked = in_tmp.filter(|entry| entry.file_name().to_string_lossy().starts_with(".bun-"));
        let in_home = OWN_FILES.iter().map(|name| installed.home.join(".codebuddy").join(name));
        let others = [installed.home.join(".cache/dconf"), installed.root.join(IN_USE)];
        in_home.chain(unpacked.map(|entry| entry.path())).chain(others).collect()
    }

    fn start(&self, at: &RealHostSetup) -> Result<Box<dyn HostProcess>, PlayError> {
        Ok(Box::new(Headless { at: at.clone(), connection: None }))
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

    /// Start and prompt hooks get the same wrapper in the same place, so both count as the prompt's.
    fn plugin_text(&self, piece: &Piece, place: Place) -> Vec<Seen> {
        let (text, continued) = (piece.text.as_str(), place == Place::AfterReply);
        let context =
            between(text, OPENING, CLOSING).map(|text| (if continued { Source::Late } else { Source::Prompt }, text));
        let feedback = without_wrapper(text).strip_prefix(FEEDBACK).filter(|_| continued);
        let reminder = feedback.and_then(|text| text.split_once("]: ")).map(|(_, reason)| (Source::Reminder, reason));
        let found = context.or(reminder).filter(|_| piece.role == "user");
        found.map(|(source, inner)| seen(source, inner, text)).into_iter().collect()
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
    fn plugin_users(&self) -> BTreeSet<OsString> {
        let marks = std::fs::read_dir(self.at.installed.root.join(IN_USE)).into_iter().flatten().flatten();
        marks.map(|mark| mark.file_name()).collect()
    }
}

impl HostProcess for Headless {
    fn open(&mut self, resume: Option<&str>) -> Result<String, PlayError> {
        let id = resume.map_or_else(|| Markers::new(now_ms()).uuid("live", "session"), str::to_owned);
        // Without `--continue`, a resumed session never gets the start hooks' text.
        let session: &[&str] = if resume.is_some() { &["--continue", "--resume", &id] } else { &["--session-id", &id] };
        self.connection = None;
        let (users, deadline) = (self.plugin_users(), Instant::now() + LOADING);
        self.connection = Some(HostConnection::start(&self.at.launch(&[HEADLESS, session].concat()))?);
        // A prompt that comes before the host has loaded its plugins gets no hook. Nobody types that fast.
        while self.plugin_users().is_subset(&users) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(50));
        }
        std::thread::sleep(STARTING);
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
                return Ok([&message["result"], &message["errors"][0]]
                    .into_iter()
                    .find_map(Value::as_str)
                    .map(str::to_owned));
            }
        }
    }
}
