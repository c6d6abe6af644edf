//! The real Pi as a [`Player`]. Each session has its own process in RPC mode, and all sessions share one mock model.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use serde_json::{Value, json};

use super::process::PiProcess;
use super::view::{self, ModelView};
use crate::host::pi::Pi;
use crate::host::{InstalledPlugin, Launch};
use crate::model::{Delivery, Observed};
use crate::os::{lock, write_file};
use crate::play::player::HOST_LOST;
use crate::play::real::{MockModel, Program, RealHostSetup, RealOnlyHost, ToolCall, run_to_end};
use crate::play::{PlayContext, PlayError, Player, Session, fake_codex, options_file};
use crate::sandbox::{Noted, Sandbox};
use crate::scenario::{Action, Start};

const SHELL_TOOL: &str = "bash";
const ENGINE_FLAG: &str = "--respire-rsrs";
const OWN_FILES: [&str; 4] = ["sessions", "auth.json", "settings.json", "models-store.json"];

#[derive(Clone)]
struct PiPlayer {
    setup: RealHostSetup,
    shared: Arc<Mutex<SharedState>>,
}

/// The state that all sessions share. It stays locked during a whole action, because the model cannot tell the requests
/// of two sessions apart.
struct SharedState {
    model: MockModel,
    /// Pi's id for each of the scenario's sessions.
    ids: HashMap<String, String>,
    running: Vec<Weak<Mutex<Option<RunningPi>>>>,
}

struct RunningPi {
    process: PiProcess,
    argv: Vec<String>,
    view: ModelView,
}

struct PiSession {
    player: PiPlayer,
    id: String,
    running: Arc<Mutex<Option<RunningPi>>>,
}

/// Returns the path of an observer. Observers are extensions that load before and after the plugin and report on its
/// handlers.
fn observer_file(sandbox: &Sandbox, name: &str) -> PathBuf {
    sandbox.top.join(format!("driver/{name}.mjs"))
}

impl RealOnlyHost for Pi {
    fn program(&self) -> Program {
        Program {
            name: "pi",
            install_command: "npm install --global @earendil-works/pi-coding-agent",
            offline_env: &[("PI_OFFLINE", "1"), ("PI_SKIP_VERSION_CHECK", "1"), ("PI_TELEMETRY", "0")],
        }
    }

    fn install(&self, program: &Path, context: &PlayContext, sandbox: &Sandbox) -> Result<Box<dyn Player>, PlayError> {
        let mut installed = InstalledPlugin::new(self, context.plugin, sandbox);
        let model = MockModel::start()?;
        self.program().add_offline_env(&mut installed.env);
        context.staged.install(&installed.root)?;
        write_file(&observer_file(sandbox, "observer"), include_str!("../../../../drivers/pi-observer.mjs"))?;
        for side in ["before", "after"] {
            write_file(
                &observer_file(sandbox, side),
                &format!("export {{ {side} as default }} from './observer.mjs';"),
            )?;
        }
        let own_files = OWN_FILES.map(|name| installed.home.join(".pi/agent").join(name));
        let caches = ["jiti", "node-compile-cache"].map(|name| installed.tmp.join(name));
        for path in own_files.iter().chain(&caches) {
            sandbox.claim(path);
        }
        let setup =
            RealHostSetup { program: program.to_owned(), installed, sandbox: sandbox.clone(), model_url: model.url() };
        let mock = json!({
            "baseUrl": setup.model_url, "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "mock"}],
        });
        setup.write(".pi/agent/models.json", &json!({"providers": {"mock": mock}}).to_string())?;
        Ok(Box::new(PiPlayer {
            setup,
            shared: Arc::new(Mutex::new(SharedState { model, ids: HashMap::new(), running: Vec::new() })),
        }))
    }
}

impl PiPlayer {
    fn launch(&self, id: &str, more: &[&str]) -> Launch {
        self.setup.launch(&[&["--provider", "mock", "--model", "mock", "--session-id", id], more].concat())
    }
}

impl Player for PiPlayer {
    fn installed(&self) -> &InstalledPlugin {
        &self.setup.installed
    }

    fn open(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<Box<dyn Session>, PlayError> {
        let mut shared = lock(&self.shared);
        let mut player = self.clone();
        let running = Arc::default();
        player.setup.installed.env = env;
        shared.running.push(Arc::downgrade(&running));
        let earlier = if start == Start::Resume { shared.ids.get(uuid).cloned() } else { None };
        let id = earlier.clone().unwrap_or_else(|| format!("{uuid}-{}", shared.running.len()));
        if start == Start::Resume && earlier.is_none() {
            // The scenario resumes a session that is older than the plugin, so one turn is played without the plugin.
            shared.model.expect_turn(None);
            run_to_end(&player.launch(&id, &["-p", "good morning"]))?;
        }
        shared.ids.insert(uuid.to_owned(), id.clone());
        Ok(Box::new(PiSession { player, id, running }))
    }

    fn close(&self) -> Result<Option<Observed>, PlayError> {
        let mut observed = Observed::default();
        for running in lock(&self.shared).running.iter().filter_map(|slot| lock(&*slot.upgrade()?).take()) {
            running.process.quit(&mut observed);
        }
        Ok(Some(observed))
    }
}

impl Session for PiSession {
    fn act(&mut self, action: &Action) -> Result<Observed, PlayError> {
        let shared = lock(&self.player.shared);
        let mut slot = lock(&self.running);
        let sandbox = &self.player.setup.sandbox;
        let mut observed = Observed { hooks: Some(Vec::new()), ..Observed::default() };
        let launch = self.launch();
        // Pi reads its flags only once, so a new engine path needs a restart.
        if slot.as_ref().is_some_and(|running| running.argv != launch.argv) {
            *slot = None;
        }
        if slot.is_none() {
            let process = PiProcess::start(&launch, &mut observed)?;
            *slot = process.map(|process| RunningPi { process, argv: launch.argv, view: ModelView::default() });
        }
        let turn = match action {
            Action::Open => return Ok(observed),
            Action::Turn(turn) => turn,
            Action::Lone { .. } | Action::LoneTool(_) | Action::CallTools { .. } | Action::UseServer(_) => {
                return Err(PlayError::Unplayable);
            }
        };
        if let Some(RunningPi { process, view, .. }) = slot.as_mut() {
            let call = |command| ToolCall { name: SHELL_TOOL, arguments: json!({"command": command}) };
            let prompt = turn.prompt.parts.join("\n");
            shared.model.expect_turn(turn.shell_command().map(call));
            shared.model.expect_reviews(SHELL_TOOL, fake_codex::stall(sandbox));
            let is_running = process.turn(&prompt, &mut observed);
            view.record(&prompt, &process.system_prompt, &shared.model.take_requests(), &mut observed);
            let reviews = view::count_reviews(&shared.model.take_reviews(), observed.model_asked_ms);
            sandbox.write(&sandbox.notes(Noted::Reviews), &"review\n".repeat(reviews))?;
            if !is_running {
                *slot = None;
            }
        }
        observed.prompt.get_or_insert(Delivery::Blocked(HOST_LOST.to_owned()));
        Ok(observed)
    }
}

impl PiSession {
    fn launch(&self) -> Launch {
        let setup = &self.player.setup;
        let [before, after] = ["before", "after"].map(|side| observer_file(&setup.sandbox, side).display().to_string());
        let options = std::fs::read(options_file(&setup.sandbox)).unwrap_or_default();
        let options: Value = serde_json::from_slice(&options).unwrap_or_default();
        let root = setup.installed.root_text();
        let mut arguments = vec!["--mode", "rpc", "-e", &before, "-e", &root, "-e", &after];
        if let Some(engine) = options["rsrs"].as_str() {
            arguments.extend([ENGINE_FLAG, engine]);
        }
        self.player.launch(&self.id, &arguments)
    }
}
