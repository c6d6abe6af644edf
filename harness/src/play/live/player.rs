//! The real host as a [`Player`]: a process for each session, and one mock model for them all.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use super::{HostProcess, Installation, LiveHost, MockModel, Program, View, run_to_end};
use crate::host::{Host, Launch, Loaded, Site};
use crate::play::{Action, PlayError, Player, Session};
use crate::sandbox::Sandbox;
use crate::scenario::Start;
use crate::sync::lock;
use crate::transcript::Observed;

#[derive(Clone)]
pub struct LivePlayer {
    host: &'static dyn LiveHost,
    at: Installation,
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
    host.live().ok_or_else(|| PlayError::Host(format!("{} cannot be run live", host.facts().name)))
}

fn quiet(program: Option<Program>) -> impl Iterator<Item = (String, String)> {
    program.into_iter().flat_map(|program| program.quiet).map(|(name, value)| ((*name).to_owned(), (*value).to_owned()))
}

/// The version that `program --version` prints.
pub fn version_of(host: &'static dyn Host, program: &Path, sandbox: &Sandbox) -> Result<String, PlayError> {
    let env = sandbox.env().into_iter().chain(quiet(host.real_program())).collect();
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
        plugin: &Loaded,
        staged: &Path,
        sandbox: &Sandbox,
    ) -> Result<Self, PlayError> {
        let (mut site, host, model) = (sandbox.site(host, plugin), live(host)?, MockModel::start()?);
        site.env.extend(quiet(Some(host.program())));
        site.root = host.copied_from(plugin).map_or(site.root, |folder| site.home.join(folder));
        let at = Installation { program: program.to_owned(), site, sandbox: sandbox.clone(), model_url: model.url() };
        host.install(&at, staged)?;
        let player = Self { host, at, model: Arc::new(model), past: Arc::default() };
        player.claim_files();
        Ok(player)
    }

    pub fn start(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<LiveSession, PlayError> {
        let process =
            self.host.start(&Installation { site: Site { env, ..self.at.site.clone() }, ..self.at.clone() })?;
        Ok(LiveSession {
            player: self.clone(),
            process: Some(process),
            uuid: uuid.to_owned(),
            start: Some(start),
            end_signal: None,
        })
    }

    fn claim_files(&self) {
        self.host.own_files(&self.at.site).iter().for_each(|path| self.at.sandbox.claim(path));
    }

    fn past(&self) -> MutexGuard<'_, HashMap<String, (String, View)>> {
        lock(&self.past)
    }
}

impl Player for LivePlayer {
    fn site(&self) -> &Site {
        &self.at.site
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
        view.standing = self.player.at.site.plugin.standing_text.clone();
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
            Action::Lone { .. } => return Err(PlayError::Host("a real host cannot fire a lone event".to_owned())),
            Action::Turn { prompt, tool } => {
                model.expect_turn(tool.as_deref().map(|command| host.shell_call(command)));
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
