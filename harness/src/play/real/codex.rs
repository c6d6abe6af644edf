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
use crate::play::json_rpc::client_info;
use crate::scenario::Prompt;
use crate::text::between;

const MARKETPLACE_FILE: &str = ".agents/plugins/marketplace.json";
const ASYNC_PAUSE: Duration = Duration::from_millis(300);
const MAX_ASYNC_WAIT: Duration = Duration::from_secs(60);
/// The files that the host writes for itself under `.codex`.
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

/// A running `codex app-server`.
struct AppServer {
    connection: HostConnection,
    cwd: PathBuf,
    /// The id of the open session, which Codex calls a thread.
    thread: String,
    has_async_hooks: bool,
}

impl LiveHost for Codex {
    fn program(&self) -> Program {
        Program { name: "codex", install_command: "npm install --global @openai/codex", offline_env: &[] }
    }

    fn install(&self, setup: &RealHostSetup, folder: &Path) -> Result<(), PlayError> {
        let url = setup.model_url.as_str();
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
        setup.write(".codex/config.toml", &config.to_string())?;
        let market = setup.marketplace(folder, MARKETPLACE_FILE)?;
        let name = &setup.installed.plugin.name;
        let mut server = AppServer::start(setup)?;
        server.connection.require("marketplace/add", json!({"source": market}))?;
        let listing = Path::new(&market).join(MARKETPLACE_FILE);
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

    fn start(&self, setup: &RealHostSetup) -> Result<Box<dyn HostProcess>, PlayError> {
        Ok(Box::new(AppServer::start(setup)?))
    }

    fn shell_call(&self, command: &str) -> ToolCall {
        ToolCall { name: "exec_command", arguments: json!({"cmd": command}) }
    }

    /// Counts the pieces up to `<environment_context>`, the last of the host's own instructions. A hook's context has
    /// no wrapper by which it could be recognised.
    fn preamble_length(&self, new_pieces: &[Piece]) -> usize {
        let is_last = |piece: &Piece| piece.role == "user" && piece.text.starts_with("<environment_context>");
        new_pieces.iter().position(is_last).map_or(0, |last| last + 1)
    }

    fn plugin_text(&self, piece: &Piece, place: Place) -> Vec<Seen> {
        let text = piece.text.as_str();
        let source = match (piece.role.as_str(), place) {
            ("user", Place::AfterReply) => return Vec::from_iter(reminder_in(text)),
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

/// Returns the reminder of a Stop hook, if `message` holds one. The host escapes the reminder as XML.
fn reminder_in(message: &str) -> Option<Seen> {
    let (_, escaped) = between(message, "<hook_prompt ", "</hook_prompt>")?.split_once("\">")?;
    let reason = escaped.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    Some(seen(Source::Reminder, &reason, message))
}

impl AppServer {
    fn start(setup: &RealHostSetup) -> Result<Self, PlayError> {
        let mut connection = HostConnection::start(&setup.launch(&["app-server"]))?;
        connection.require("initialize", json!({"clientInfo": client_info()}))?;
        connection.send(&json!({"method": "initialized"}));
        let has_async_hooks = setup.installed.plugin.hooks.iter().any(|hook| hook.background);
        Ok(Self { connection, cwd: setup.installed.project.clone(), thread: String::new(), has_async_hooks })
    }

    /// Trusts the plugin's hooks as a user would at the trust prompt. A later change in the plugin's folder ends the
    /// trust.
    fn trust_hooks(&mut self) -> Result<(), PlayError> {
        let listed = self.connection.require("hooks/list", json!({"cwds": [self.cwd]}))?;
        let hooks = listed["data"][0]["hooks"].as_array().into_iter().flatten();
        let trust =
            |hook: &Value| Some((hook["key"].as_str()?.to_owned(), json!({"trusted_hash": hook["currentHash"]})));
        let state: serde_json::Map<_, _> = hooks.filter_map(trust).collect();
        let edit = json!({"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"});
        self.connection.require("config/batchWrite", json!({"edits": [edit]}))?;
        Ok(())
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
        let mut progress = TurnProgress::default();
        let params = json!({"threadId": self.thread, "input": input});
        if let Err(refusal) = self.connection.call("turn/start", params, |message| progress.handle(message))? {
            return Ok(Some(refusal));
        }
        while !progress.completed {
            let message = self.connection.receive()?;
            let result = progress.handle(&message);
            self.connection.answer(&message, result);
        }
        Ok(progress.refusal)
    }

    /// Waits until no hook process is left. The host does not report `async` hooks, so they are recognised by their
    /// environment. The pauses give the host time to start them and to collect their results.
    fn await_async_hooks(&mut self) {
        if !self.has_async_hooks {
            return;
        }
        let began = Instant::now();
        sleep(ASYNC_PAUSE);
        while any_descendant_has("CLAUDE_PLUGIN_DATA") && began.elapsed() < MAX_ASYNC_WAIT {
            sleep(ASYNC_PAUSE);
        }
        sleep(ASYNC_PAUSE);
    }
}

/// The state of a turn, according to the host's notifications.
#[derive(Default)]
struct TurnProgress {
    completed: bool,
    refusal: Option<String>,
}

impl TurnProgress {
    /// Records a message of the host. Returns the result if the message is a request.
    fn handle(&mut self, message: &Value) -> Option<Value> {
        let run = &message["params"]["run"];
        match message["method"].as_str()? {
            "turn/completed" => self.completed = true,
            "hook/completed" if run["status"] == "blocked" => {
                self.refusal = run["entries"][0]["text"].as_str().map(str::to_owned);
            }
            "item/commandExecution/requestApproval" => return Some(json!({"decision": "decline"})),
            _ => {}
        }
        None
    }
}
