//! The real host as a [`Player`]. Each session has its own process, and all sessions share one mock model.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use super::{HostProcess, LiveHost, MockModel, ModelView, RealHostSetup, live_host, program_of, run_to_end};
use crate::host::{Host, InstalledPlugin, Launch};
use crate::model::{LoadedPlugin, Observed};
use crate::os::lock;
use crate::play::{PlayError, Player, Session};
use crate::sandbox::Sandbox;
use crate::scenario::{Action, Start};

/// A real host with the plugin installed.
#[derive(Clone)]
pub struct LivePlayer {
    host: &'static dyn LiveHost,
    setup: RealHostSetup,
    model: Arc<MockModel>,
    /// The state that is needed to resume each session, by the scenario's UUID: the host's id for the session, and what
    /// the model has seen.
    saved_sessions: Arc<Mutex<HashMap<String, (String, ModelView)>>>,
}

/// A session of a real host.
pub struct LiveSession {
    player: LivePlayer,
    process: Option<Box<dyn HostProcess>>,
    uuid: String,
    /// How the session starts, or `None` once it is open. It opens during its first step, so that this step includes
    /// the start hooks.
    start: Option<Start>,
    turn_end_file: Option<PathBuf>,
}

/// Returns the version that `program --version` prints.
pub fn version_of(host: &'static dyn Host, program: &Path, sandbox: &Sandbox) -> Result<String, PlayError> {
    let mut env = sandbox.env();
    if let Some(known_program) = program_of(host) {
        known_program.add_offline_env(&mut env);
    }
    let argv = vec![program.display().to_string(), "--version".to_owned()];
    let printed = run_to_end(&Launch { argv, cwd: sandbox.project.clone(), env })?;
    let mut words = printed.split_whitespace().map(|word| word.trim_start_matches('v'));
    let version = words.find(|word| semver::Version::parse(word).is_ok()).map(str::to_owned);
    version.ok_or_else(|| PlayError::Host(format!("`{} --version` printed no version", program.display())))
}

impl LivePlayer {
    pub fn install(
        host: &'static dyn Host,
        program: &Path,
        plugin: &LoadedPlugin,
        staged: &Path,
        sandbox: &Sandbox,
    ) -> Result<Self, PlayError> {
        let mut installed = InstalledPlugin::new(host, plugin, sandbox);
        let host =
            live_host(host).ok_or_else(|| PlayError::Host(format!("{} cannot be run live", host.info().name)))?;
        let model = MockModel::start()?;
        host.program().add_offline_env(&mut installed.env);
        if let Some(folder) = host.copied_from(plugin) {
            installed.root = installed.home.join(folder);
        }
        let setup =
            RealHostSetup { program: program.to_owned(), installed, sandbox: sandbox.clone(), model_url: model.url() };
        host.install(&setup, staged)?;
        let player = Self { host, setup, model: Arc::new(model), saved_sessions: Arc::default() };
        player.claim_host_files();
        Ok(player)
    }

    /// Starts the host's process. The session itself opens with its first action.
    pub fn start(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<LiveSession, PlayError> {
        let process = self.host.start(&RealHostSetup {
            installed: InstalledPlugin { env, ..self.setup.installed.clone() },
            ..self.setup.clone()
        })?;
        Ok(LiveSession {
            player: self.clone(),
            process: Some(process),
            uuid: uuid.to_owned(),
            start: Some(start),
            turn_end_file: None,
        })
    }

    /// Marks the host's own files, so that they do not count as the plugin's writes.
    fn claim_host_files(&self) {
        for path in self.host.own_files(&self.setup.installed) {
            self.setup.sandbox.claim(&path);
        }
    }

    fn saved_sessions(&self) -> MutexGuard<'_, HashMap<String, (String, ModelView)>> {
        lock(&self.saved_sessions)
    }
}

impl Player for LivePlayer {
    fn installed(&self) -> &InstalledPlugin {
        &self.setup.installed
    }

    fn open(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<Box<dyn Session>, PlayError> {
        Ok(Box::new(self.start(uuid, start, env)?))
    }
}

impl LiveSession {
    /// Makes the next action open a new session in the same process.
    pub fn renew(&mut self) {
        self.start = Some(Start::Startup);
    }

    fn process(&mut self) -> Result<&mut Box<dyn HostProcess>, PlayError> {
        self.process.as_mut().ok_or_else(|| PlayError::Host("the session has ended".to_owned()))
    }

    fn open(&mut self, start: Start) -> Result<(), PlayError> {
        let saved = self.player.saved_sessions().remove(&self.uuid);
        let mut resumed_id = None;
        let mut view = ModelView::default();
        if start == Start::Resume
            && let Some((saved_id, saved_view)) = saved
        {
            resumed_id = Some(saved_id);
            if !self.player.host.resumes_without_context() {
                view = saved_view;
            }
        }
        let id = self.process()?.open(resumed_id.as_deref())?;
        view.standing = self.player.setup.installed.plugin.standing_text.clone();
        self.player.saved_sessions().insert(self.uuid.clone(), (id, view));
        Ok(())
    }
}

impl Session for LiveSession {
    fn signal_turn_end(&mut self, file: PathBuf) {
        self.turn_end_file = Some(file);
    }

    fn end(&mut self) {
        self.process = None;
    }

    fn act(&mut self, action: &Action) -> Result<Observed, PlayError> {
        if let Some(start) = self.start.take() {
            self.open(start)?;
        }
        let host = self.player.host;
        let model = self.player.model.clone();
        let observed = match action {
            Action::Open => Observed::default(),
            Action::Lone { .. } | Action::LoneTool(_) | Action::CallTools { .. } | Action::UseServer(_) => {
                return Err(PlayError::Unplayable);
            }
            Action::Turn(turn) => {
                let prompt = &turn.prompt;
                model.expect_turn(turn.shell_command().map(|command| host.shell_call(command)));
                let refusal = self.process()?.turn(prompt)?;
                if let Some(file) = self.turn_end_file.take() {
                    std::fs::write(file, "")?;
                }
                self.process()?.await_async_hooks();
                let mut saved_sessions = self.player.saved_sessions();
                let (_, view) = saved_sessions.entry(self.uuid.clone()).or_default();
                view.observe_turn(host, prompt, &model.take_requests(), refusal)
            }
        };
        self.player.claim_host_files();
        Ok(observed)
    }
}
