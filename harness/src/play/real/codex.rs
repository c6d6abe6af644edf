//! The real Codex, driven through `codex app-server`.

use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{HostConnection, HostProcess, LiveHost, Piece, Place, ProbeLayout, Program, RealHostSetup, ToolCall, seen};
use crate::host::InstalledPlugin;
use crate::host::codex::load::Codex;
use crate::host::codex::output::DENIED;
use crate::model::{Seen, Source};
use crate::os::processes::any_descendant_has;
use crate::play::PlayError;
use crate::scenario::Prompt;
use crate::text::between;

const MARKET: &str = ".agents/plugins/marketplace.json";
const ASYNC_PAUSE: Duration = Duration::from_millis(300);
const ASYNC_PATIENCE: Duration = Duration::from_secs(60);
const OWN_FILES: &[&str] = &[
    "sessions",
    "skills",
    "log",
    "tmp",
    ".tmp",
    "shell_snapshots",
    "installation_id",
    ".hook-trust",
    "thread-writer-locks",
];

struct AppServer {
    connection: HostConnection,
    cwd: PathBuf,
    thread: String,
    has_async_hooks: bool,
}

impl LiveHost for Codex {
    fn program(&self) -> Program {
        Program { name: "codex", install_command: "npm install --global @openai/codex", quiet: &[] }
    }

    fn install(&self, at: &RealHostSetup, folder: &Path) -> Result<(), PlayError> {
        let url = at.model_url.as_str();
        let config = toml::toml! {
            model = "mock"
            model_provider = "mock"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics = { enabled = false }
            feedback = { enabled = false }
            [features]
            apps = false
            remote_plugin = false
            plugin_sharing = false
            daemon_updates = false
            in_app_updates = false
            [model_providers.mock]
            name = "mock"
            base_url = url
            wire_api = "responses"
        };
        at.write(".codex/config.toml", &config.to_string())?;
        let (market, name) = (at.marketplace(folder, MARKET)?, &at.installed.plugin.name);
        let mut server = AppServer::start(at)?;
        server.connection.require("marketplace/add", json!({"source": market}))?;
        let listing = Path::new(&market).join(MARKET);
        let wanted = json!({"marketplacePath": listing, "pluginName": name});
        server.connection.call("plugin/install", wanted, |_| None)?.map_err(PlayError::Refused)?;
        server.trust_hooks()
    }

    fn own_files(&self, installed: &InstalledPlugin) -> Vec<PathBuf> {
        let home = installed.home.join(".codex");
        let present = std::fs::read_dir(&home).into_iter().flatten().flatten().map(|entry| entry.path());
        let databases =
            present.filter(|path| path.file_name().is_some_and(|name| name.to_string_lossy().contains(".sqlite")));
        OWN_FILES
            .iter()
            .map(|name| home.join(name))
            .chain(databases)
            .chain([installed.tmp.join("hook_outputs")])
            .collect()
    }

    fn start(&self, at: &RealHostSetup) -> Result<Box<dyn HostProcess>, PlayError> {
        Ok(Box::new(AppServer::start(at)?))
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        ToolCall { name: "exec_command", arguments: json!({"cmd": command}) }
    }

    /// A hook's context has no wrapper to know it by, but the host's own instructions end with this message.
    fn preamble(&self, fresh: &[Piece]) -> usize {
        let is_last = |piece: &Piece| piece.role == "user" && piece.text.starts_with("<environment_context>");
        fresh.iter().position(is_last).map_or(0, |last| last + 1)
    }

    fn plugin_text(&self, piece: &Piece, place: Place) -> Vec<Seen> {
        let text = piece.text.as_str();
        let source = match (piece.role.as_str(), place) {
            ("user", Place::AfterReply) => {
                let reason = between(text, "<hook_prompt ", "</hook_prompt>").and_then(|rest| rest.split_once("\">"));
                let plain = |text: &str| text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
                return reason.map(|(_, reason)| seen(Source::Reminder, &plain(reason), text)).into_iter().collect();
            }
            ("developer", Place::BeforePrompt) => Source::Start,
            ("developer", Place::AfterPrompt) => Source::Prompt,
            ("developer", Place::AfterTool) => Source::Tool,
            ("developer", Place::AfterReply) => Source::Late,
            _ => return Vec::new(),
        };
        vec![seen(source, text, text)]
    }

    fn probe_layout(&self) -> ProbeLayout {
        ProbeLayout {
            manifest_file: ".codex-plugin/plugin.json",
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

impl AppServer {
    fn start(at: &RealHostSetup) -> Result<Self, PlayError> {
        let mut connection = HostConnection::start(&at.launch(&["app-server"]))?;
        let client = json!({"name": "respire-conform", "version": env!("CARGO_PKG_VERSION")});
        connection.require("initialize", json!({"clientInfo": client}))?;
        connection.send(&json!({"method": "initialized"}));
        let has_async_hooks = at.installed.plugin.hooks.iter().any(|hook| hook.background);
        Ok(Self { connection, cwd: at.installed.project.clone(), thread: String::new(), has_async_hooks })
    }

    /// Does what the user does at the trust prompt, so that a later change of the plugin's folder withdraws it.
    fn trust_hooks(&mut self) -> Result<(), PlayError> {
        let listed = self.connection.require("hooks/list", json!({"cwds": [self.cwd]}))?;
        let hooks = listed["data"][0]["hooks"].as_array().into_iter().flatten();
        let trust =
            |hook: &Value| Some((hook["key"].as_str()?.to_owned(), json!({"trusted_hash": hook["currentHash"]})));
        let state: serde_json::Map<_, _> = hooks.filter_map(trust).collect();
        let edit = json!({"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"});
        self.connection.require("config/batchWrite", json!({"edits": [edit]})).map(drop)
    }
}

impl HostProcess for AppServer {
    fn open(&mut self, resume: Option<&str>) -> Result<String, PlayError> {
        let mut params = json!({"cwd": self.cwd, "approvalPolicy": "untrusted", "sandbox": "read-only"});
        if let Some(id) = resume {
            params["threadId"] = id.into();
        }
        let opened =
            self.connection.require(if resume.is_some() { "thread/resume" } else { "thread/start" }, params)?;
        self.thread = opened["thread"]["id"].as_str().unwrap_or_default().to_owned();
        Ok(self.thread.clone())
    }

    fn turn(&mut self, prompt: &Prompt) -> Result<Option<String>, PlayError> {
        let input: Value = prompt.parts.iter().map(|text| json!({"type": "text", "text": text})).collect();
        let mut progress = Progress::default();
        let params = json!({"threadId": self.thread, "input": input});
        if let Err(complaint) = self.connection.call("turn/start", params, |message| progress.hear(message))? {
            return Ok(Some(complaint));
        }
        while !progress.completed {
            let message = self.connection.receive()?;
            let result = progress.hear(&message);
            self.connection.answer(&message, result);
        }
        Ok(progress.complaint)
    }

    /// The host tells nothing of them, so they are known by their environment. The pauses let it start and reap them.
    fn await_async_hooks(&mut self) {
        if !self.has_async_hooks {
            return;
        }
        let began = Instant::now();
        sleep(ASYNC_PAUSE);
        while any_descendant_has("CLAUDE_PLUGIN_DATA") && began.elapsed() < ASYNC_PATIENCE {
            sleep(ASYNC_PAUSE);
        }
        sleep(ASYNC_PAUSE);
    }
}

/// How far a turn has come, by the host's notifications.
#[derive(Default)]
struct Progress {
    completed: bool,
    complaint: Option<String>,
}

impl Progress {
    fn hear(&mut self, message: &Value) -> Option<Value> {
        let run = &message["params"]["run"];
        match message["method"].as_str()? {
            "turn/completed" => self.completed = true,
            "hook/completed" if run["status"] == "blocked" => {
                self.complaint = run["entries"][0]["text"].as_str().map(str::to_owned);
            }
            "item/commandExecution/requestApproval" => return Some(json!({"decision": "decline"})),
            _ => {}
        }
        None
    }
}
