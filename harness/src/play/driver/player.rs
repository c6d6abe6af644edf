//! Installs the plugin and its driver, and keeps a driver running for each session.
//!
//! These hosts read settings and variables once. When a scenario changes them, the host is restarted and the session
//! resumed, as a user would do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use serde_json::{Map, Value};

use super::message::Order;
use super::process::DriverProcess;
use super::record::follow;
use crate::host::{ImportingHost, InstalledPlugin, Launch, Unknowns};
use crate::model::{ConfigPlace, Delivery, EndOfTurn, Observed, RuntimeUse};
use crate::os::{lock, write_file};
use crate::play::real::{MockModel, Piece};
use crate::play::{PlayContext, PlayError, Player, Session, config_files, fake_codex};
use crate::sandbox::Sandbox;
use crate::scenario::{Action, Start};

pub struct DriverPlayer {
    launcher: HostLauncher,
    shared: Option<Arc<Slot>>,
    slots: Mutex<Vec<Weak<Slot>>>,
}

/// What it takes to start the host.
#[derive(Clone)]
struct HostLauncher {
    host: &'static dyn ImportingHost,
    installed: InstalledPlugin,
    argv: Vec<String>,
    config_files: Vec<PathBuf>,
    runtime: RuntimeUse,
    review_model: Option<Arc<MockModel>>,
    sandbox: Sandbox,
    unknowns: Arc<Unknowns>,
}

type Slot = Mutex<Option<Running>>;
/// The variables and the content of the config files.
type Settings = (BTreeMap<String, String>, Vec<Option<Vec<u8>>>);

struct Running {
    process: DriverProcess,
    settings: Settings,
    /// Each session that is open in it, with the number of that opening.
    sessions: BTreeSet<(String, usize)>,
}

struct DriverSession {
    launcher: HostLauncher,
    slot: Arc<Slot>,
    key: (String, usize),
    resumed: bool,
}

impl DriverPlayer {
    pub fn install(
        host: &'static dyn ImportingHost,
        context: &PlayContext,
        sandbox: &Sandbox,
    ) -> Result<Self, PlayError> {
        let (installed, driver) = (InstalledPlugin::new(context.host, context.plugin, sandbox), host.driver());
        context.staged.install(&installed.root)?;
        installed.data.as_ref().map_or(Ok(()), std::fs::create_dir_all)?;
        let folder = sandbox.top.join("driver");
        let interpreter = driver.interpreter(&sandbox.tools).map_err(PlayError::Host)?;
        let command = [&interpreter.program].into_iter().chain(interpreter.options).map(|word| (*word).to_owned());
        let mut files = driver.files.iter().chain([&interpreter.protocol]);
        files.try_for_each(|(name, source)| write_file(&folder.join(name), source))?;
        let path_of = |place: &ConfigPlace| config_files::path_of(place, context.host, sandbox, &installed);
        let reviews = context.promises.end_of_turn == EndOfTurn::Background;
        let review_model = reviews.then(MockModel::start).transpose()?;
        let launcher = HostLauncher {
            host,
            runtime: context.promises.runtime,
            review_model: review_model.map(Arc::new),
            sandbox: sandbox.clone(),
            argv: command.chain([folder.join(driver.files[0].0).display().to_string()]).collect(),
            config_files: context.promises.config_places.iter().filter_map(path_of).collect(),
            unknowns: context.unknowns.clone(),
            installed,
        };
        Ok(Self { launcher, shared: driver.shared.then(Arc::default), slots: Mutex::default() })
    }
}

impl Player for DriverPlayer {
    fn installed(&self) -> &InstalledPlugin {
        &self.launcher.installed
    }

    fn open(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<Box<dyn Session>, PlayError> {
        let (slot, mut slots) = (self.shared.clone().unwrap_or_default(), lock(&self.slots));
        slots.push(Arc::downgrade(&slot));
        let launcher = HostLauncher {
            installed: InstalledPlugin { env, ..self.launcher.installed.clone() },
            ..self.launcher.clone()
        };
        let (key, resumed) = ((uuid.to_owned(), slots.len()), start == Start::Resume);
        Ok(Box::new(DriverSession { launcher, slot, key, resumed }))
    }

    fn take_reviews(&self) -> usize {
        let requests = self.launcher.review_model.as_ref().map(|model| model.take_reviews()).unwrap_or_default();
        // A request that only carries an earlier one on belongs to the same review.
        let extends = |later: &[Piece], earlier: &[Piece]| later.len() > earlier.len() && later.starts_with(earlier);
        requests.iter().filter(|request| !requests.iter().any(|other| extends(&request.pieces, &other.pieces))).count()
    }

    fn close(&self) -> Result<Option<Observed>, PlayError> {
        let mut observed = Observed::default();
        for mut running in lock(&self.slots).iter().filter_map(|slot| lock(&*slot.upgrade()?).take()) {
            follow(&mut running.process, &Order::Close, &mut observed)?;
        }
        Ok(Some(observed))
    }
}

impl Session for DriverSession {
    fn act(&mut self, action: &Action) -> Result<Observed, PlayError> {
        let mut observed = Observed { hooks: Some(Vec::new()), ..Observed::default() };
        if let Some(model) = &self.launcher.review_model {
            // The driver plays the agent's model itself, so every request here is the plugin's own.
            model.expect_reviews("", fake_codex::stall(&self.launcher.sandbox));
        }
        let slot = self.slot.clone();
        let mut slot = lock(&slot);
        *slot = self.perform(slot.take(), action, &mut observed)?;
        if slot.is_none() && matches!(action, Action::Turn(_)) {
            observed.prompt.get_or_insert(Delivery::Blocked("the host's process ended or stood still".to_owned()));
        }
        Ok(observed)
    }
}

impl DriverSession {
    /// Returns the host, if it still runs.
    fn perform(
        &mut self,
        running: Option<Running>,
        action: &Action,
        observed: &mut Observed,
    ) -> Result<Option<Running>, PlayError> {
        let Some(mut running) = self.launcher.up_to_date(running, observed)? else { return Ok(None) };
        let (session, mut orders) = (self.key.0.as_str(), Vec::new());
        if running.sessions.insert(self.key.clone()) {
            orders.push(Order::Open { session, resumed: std::mem::replace(&mut self.resumed, true) });
        }
        match action {
            Action::Open => {}
            Action::CallTools { text } => orders.push(Order::Tools { text }),
            Action::Turn(turn) => orders.push(Order::Turn {
                session,
                prompt: turn.prompt.parts.join("\n"),
                tool: turn.shell_command(),
                chat: turn.chat.as_ref(),
            }),
            Action::Lone { .. } | Action::UseServer(_) => return Err(PlayError::Unplayable),
        }
        for order in orders {
            if !follow(&mut running.process, &order, observed)? {
                return Ok(None);
            }
        }
        Ok(Some(running))
    }
}

impl HostLauncher {
    fn options(&self) -> Map<String, Value> {
        let saved = std::fs::read(config_files::options_file(&self.sandbox))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let port = self.installed.env.get("RSRS_RPC_PORT").filter(|_| self.runtime == RuntimeUse::Option);
        let services = [
            ("runtime_url", port.map(|port| format!("http://127.0.0.1:{port}"))),
            ("review_model_url", self.review_model.as_ref().map(|model| model.url())),
        ];
        let mut options: Map<String, Value> = saved.unwrap_or_default();
        options.extend(services.into_iter().filter_map(|(key, url)| Some((key.to_owned(), url?.into()))));
        options
    }

    fn up_to_date(&self, running: Option<Running>, observed: &mut Observed) -> Result<Option<Running>, PlayError> {
        let installed = &self.installed;
        let settings = (installed.env.clone(), self.config_files.iter().map(|file| std::fs::read(file).ok()).collect());
        match running {
            Some(running) if running.settings == settings => return Ok(Some(running)),
            Some(mut outdated) => drop(follow(&mut outdated.process, &Order::Close, observed)?),
            None => {}
        }
        let env = installed.env.clone().into_iter().chain(self.host.env(installed)).collect();
        let mut process =
            DriverProcess::start(&Launch { argv: self.argv.clone(), cwd: installed.project.clone(), env })?;
        let setup = self.host.setup(installed, self.options(), &self.unknowns);
        let load = Order::Load {
            root: &installed.root,
            name: &installed.plugin.name,
            home: &installed.home,
            project: &installed.project,
            setup,
        };
        let runs = follow(&mut process, &load, observed)?;
        Ok(runs.then(|| Running { process, settings, sessions: BTreeSet::new() }))
    }
}
