//! The real Pi as a [`Player`]: a process in RPC mode for each session, and one mock model for them all.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use serde_json::{Value, json};

use super::process::Process;
use super::view::{self, View};
use crate::host::pi::Pi;
use crate::host::{InstalledPlugin, Launch};
use crate::model::{Delivery, Observed};
use crate::os::{lock, write_file};
use crate::play::real::{MockModel, Program, RealHostSetup, RealOnlyHost, ToolCall, run_to_end};
use crate::play::{PlayContext, PlayError, Player, Session, fake_codex, options_file};
use crate::sandbox::{Noted, Sandbox};
use crate::scenario::{Action, Start};

const SHELL_TOOL: &str = "bash";
const ENGINE_FLAG: &str = "--respire-rsrs";
const OWN_FILES: [&str; 4] = ["sessions", "auth.json", "settings.json", "models-store.json"];

#[derive(Clone)]
struct PiPlayer {
    at: RealHostSetup,
    shared: Arc<Mutex<SharedState>>,
}

/// Held for a whole action, since the requests of two sessions could not be told apart.
struct SharedState {
    model: MockModel,
    /// Pi's id for each of the scenario's sessions.
    ids: HashMap<String, String>,
    running: Vec<Weak<Mutex<Option<Running>>>>,
}

struct Running {
    process: Process,
    argv: Vec<String>,
    view: View,
}

struct PiSession {
    player: PiPlayer,
    id: String,
    running: Arc<Mutex<Option<Running>>>,
}

fn observer(sandbox: &Sandbox, name: &str) -> PathBuf {
    sandbox.top.join(format!("driver/{name}.mjs"))
}

impl RealOnlyHost for Pi {
    fn program(&self) -> Program {
        Program {
            name: "pi",
            install_command: "npm install --global @earendil-works/pi-coding-agent",
            quiet: &[("PI_OFFLINE", "1"), ("PI_SKIP_VERSION_CHECK", "1"), ("PI_TELEMETRY", "0")],
        }
    }

    fn install(&self, program: &Path, context: &PlayContext, sandbox: &Sandbox) -> Result<Box<dyn Player>, PlayError> {
        let (mut installed, model) = (InstalledPlugin::new(self, context.plugin, sandbox), MockModel::start()?);
        installed
            .env
            .extend(self.program().quiet.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())));
        context.staged.install(&installed.root)?;
        write_file(&observer(sandbox, "observer"), include_str!("../../../../drivers/pi-observer.mjs"))?;
        for side in ["before", "after"] {
            write_file(&observer(sandbox, side), &format!("export {{ {side} as default }} from './observer.mjs';"))?;
        }
        let own_files = OWN_FILES.map(|name| installed.home.join(".pi/agent").join(name));
        let caches = ["jiti", "node-compile-cache"].map(|name| installed.tmp.join(name));
        own_files.iter().chain(&caches).for_each(|path| sandbox.claim(path));
        let at =
            RealHostSetup { program: program.to_owned(), installed, sandbox: sandbox.clone(), model_url: model.url() };
        let mock = json!({"baseUrl": at.model_url, "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "mock"}]});
        at.write(".pi/agent/models.json", &json!({"providers": {"mock": mock}}).to_string())?;
        Ok(Box::new(PiPlayer {
            at,
            shared: Arc::new(Mutex::new(SharedState { model, ids: HashMap::new(), running: Vec::new() })),
        }))
    }
}

impl PiPlayer {
    fn launch(&self, id: &str, more: &[&str]) -> Launch {
        self.at.launch(&[&["--provider", "mock", "--model", "mock", "--session-id", id], more].concat())
    }
}

impl Player for PiPlayer {
    fn installed(&self) -> &InstalledPlugin {
        &self.at.installed
    }

    fn open(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<Box<dyn Session>, PlayError> {
        let (mut shared, mut player, running) = (lock(&self.shared), self.clone(), Arc::default());
        player.at.installed.env = env;
        shared.running.push(Arc::downgrade(&running));
        let earlier = shared.ids.get(uuid).filter(|_| start == Start::Resume).cloned();
        let id = earlier.clone().unwrap_or_else(|| format!("{uuid}-{}", shared.running.len()));
        if start == Start::Resume && earlier.is_none() {
            // A session that is older than the plugin.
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
        let (shared, mut slot, sandbox) = (lock(&self.player.shared), lock(&self.running), &self.player.at.sandbox);
        let mut observed = Observed { hooks: Some(Vec::new()), ..Observed::default() };
        let launch = self.launch();
        // A flag is read once, so another engine path takes a restart.
        slot.take_if(|running| running.argv != launch.argv);
        if slot.is_none() {
            let process = Process::start(&launch, &mut observed)?;
            *slot = process.map(|process| Running { process, argv: launch.argv, view: View::default() });
        }
        let (prompt, tool) = match action {
            Action::Open => return Ok(observed),
            Action::Turn(turn) => (turn.prompt.parts.join("\n"), turn.shell_command()),
            Action::Lone { .. } | Action::CallTools { .. } | Action::UseServer(_) => return Err(PlayError::Unplayable),
        };
        if let Some(Running { process, view, .. }) = slot.as_mut() {
            let call = |command| ToolCall { name: SHELL_TOOL, arguments: json!({"command": command}) };
            shared.model.expect_turn(tool.map(call));
            shared.model.expect_reviews(SHELL_TOOL, fake_codex::stall(sandbox));
            let runs = process.turn(&prompt, &mut observed);
            view.record(&prompt, &process.system_prompt, &shared.model.take_requests(), &mut observed);
            let reviews = view::reviews(&shared.model.take_reviews(), observed.model_asked_ms);
            sandbox.write(&sandbox.notes(Noted::Reviews), &"review\n".repeat(reviews))?;
            slot.take_if(|_| !runs);
        }
        observed.prompt.get_or_insert(Delivery::Blocked("the host's process ended or stood still".to_owned()));
        Ok(observed)
    }
}

impl PiSession {
    fn launch(&self) -> Launch {
        let at = &self.player.at;
        let [before, after] = ["before", "after"].map(|side| observer(&at.sandbox, side).display().to_string());
        let options = std::fs::read(options_file(&at.sandbox)).unwrap_or_default();
        let (options, root): (Value, _) =
            (serde_json::from_slice(&options).unwrap_or_default(), at.installed.root_text());
        let mut arguments = vec!["--mode", "rpc", "-e", &before, "-e", &root, "-e", &after];
        arguments.extend(options["rsrs"].as_str().into_iter().flat_map(|path| [ENGINE_FLAG, path]));
        self.player.launch(&self.id, &arguments)
    }
}
