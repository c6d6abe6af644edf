//! The real host as a [`Player`]: a process for each session, and one mock model for them all.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use super::{HostProcess, LiveHost, MockModel, Program, RealHostSetup, View, run_to_end};
use super::{live_host, program_of};
use crate::host::{Host, InstalledPlugin, Launch};
use crate::model::{LoadedPlugin, Observed};
use crate::os::lock;
use crate::play::{PlayError, Player, Session};
use crate::sandbox::Sandbox;
use crate::scenario::{Action, Start};

#[derive(Clone)]
pub struct LivePlayer {
    host: &'static dyn LiveHost,
    at: RealHostSetup,
    model: Arc<MockModel>,
    /// What a resumed session goes on from, by the scenario's UUID: the host's id for it, and the model's view.
    past: Arc<Mutex<HashMap<String, (String, View)>>>,
}

pub struct LiveSession {
    player: LivePlayer,
    process: Option<Box<dyn HostProcess>>,
    uuid: String,
    /// Until the session is open. It opens within its first step, which so includes the start hooks.
    start: Option<Start>,
    end_signal: Option<PathBuf>,
}

fn live(host: &'static dyn Host) -> Result<&'static dyn LiveHost, PlayError> {
    live_host(host).ok_or_else(|| PlayError::Host(format!("{} cannot be run live", host.info().name)))
}

fn quiet(program: Option<Program>) -> impl Iterator<Item = (String, String)> {
    program.into_iter().flat_map(|program| program.quiet).map(|(name, value)| ((*name).to_owned(), (*value).to_owned()))
}

/// The version that `program --version` prints.
pub fn version_of(host: &'static dyn Host, program: &Path, sandbox: &Sandbox) -> Result<String, PlayError> {
    let env = sandbox.env().into_iter().chain(quiet(program_of(host))).collect();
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
        let (mut installed, host, model) =
            (InstalledPlugin::new(host, plugin, sandbox), live(host)?, MockModel::start()?);
        installed.env.extend(quiet(Some(host.program())));
        installed.root = host.copied_from(plugin).map_or(installed.root, |folder| installed.home.join(folder));
        let at =
            RealHostSetup { program: program.to_owned(), installed, sandbox: sandbox.clone(), model_url: model.url() };
        host.install(&at, staged)?;
        let player = Self { host, at, model: Arc::new(model), past: Arc::default() };
        player.claim_files();
        Ok(player)
    }

    pub fn start(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<LiveSession, PlayError> {
        let process = self.host.start(&RealHostSetup {
            installed: InstalledPlugin { env, ..self.at.installed.clone() },
            ..self.at.clone()
        })?;
        Ok(LiveSession {
            player: self.clone(),
            process: Some(process),
            uuid: uuid.to_owned(),
            start: Some(start),
            end_signal: None,
        })
    }

    fn claim_files(&self) {
        self.host.own_files(&self.at.installed).iter().for_each(|path| self.at.sandbox.claim(path));
    }

    fn past(&self) -> MutexGuard<'_, HashMap<String, (String, View)>> {
        lock(&self.past)
    }
}

impl Player for LivePlayer {
    fn installed(&self) -> &InstalledPlugin {
        &self.at.installed
    }

    fn open(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<Box<dyn Session>, PlayError> {
        Ok(Box::new(self.start(uuid, start, env)?))
    }
}

impl LiveSession {
    /// The next action opens a new session in the same process.
    pub fn renew(&mut self) {
        self.start = Some(Start::Startup);
    }

    fn process(&mut self) -> Result<&mut Box<dyn HostProcess>, PlayError> {
        self.process.as_mut().ok_or_else(|| PlayError::Host("the session has ended".to_owned()))
    }

    fn open(&mut self, start: Start) -> Result<(), PlayError> {
        let earlier = self.player.past().remove(&self.uuid).filter(|_| start == Start::Resume);
        let id = self.process()?.open(earlier.as_ref().map(|(id, _)| id.as_str()))?;
        let remembered = earlier.filter(|_| !self.player.host.resumes_without_context());
        let mut view = remembered.map(|(_, view)| view).unwrap_or_default();
        view.standing = self.player.at.installed.plugin.standing_text.clone();
        self.player.past().insert(self.uuid.clone(), (id, view));
        Ok(())
    }
}

impl Session for LiveSession {
    fn signal_turn_end(&mut self, file: PathBuf) {
        self.end_signal = Some(file);
    }

    fn end(&mut self) {
        self.process = None;
    }

    fn act(&mut self, action: &Action) -> Result<Observed, PlayError> {
        self.start.take().map_or(Ok(()), |start| self.open(start))?;
        let (host, model) = (self.player.host, self.player.model.clone());
        let observed = match action {
            Action::Open => Observed::default(),
            Action::Lone { .. } | Action::CallTools { .. } | Action::UseServer(_) => return Err(PlayError::Unplayable),
            Action::Turn(turn) => {
                let prompt = &turn.prompt;
                model.expect_turn(turn.shell_command().map(|command| host.shell_call(command)));
                let complaint = self.process()?.turn(prompt)?;
                self.end_signal.take().map_or(Ok(()), |file| std::fs::write(file, ""))?;
                self.process()?.await_async_hooks();
                let mut past = self.player.past();
                let (_, view) = past.entry(self.uuid.clone()).or_default();
                view.of_turn(host, prompt, &model.take_requests(), complaint)
            }
        };
        self.player.claim_files();
        Ok(observed)
    }
}
