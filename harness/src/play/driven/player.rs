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
use crate::host::{Doubts, DrivenHost, Launch, Site};
use crate::play::live::{MockModel, Piece};
use crate::play::{Action, PlayError, Player, Production, Session, config_files, reviewer};
use crate::plugin::{ConfigPlace, EndOfTurn, RuntimeUse};
use crate::sandbox::{Sandbox, write_file};
use crate::scenario::{Chat, Start, Step};
use crate::sync::lock;
use crate::transcript::{Delivery, Observed};

pub struct DrivenPlayer {
    stage: Stage,
    shared: Option<Arc<Slot>>,
    slots: Mutex<Vec<Weak<Slot>>>,
}

/// What it takes to start the host.
#[derive(Clone)]
struct Stage {
    host: &'static dyn DrivenHost,
    site: Site,
    argv: Vec<String>,
    config_files: Vec<PathBuf>,
    runtime: RuntimeUse,
    review_model: Option<Arc<MockModel>>,
    sandbox: Sandbox,
    doubts: Arc<Doubts>,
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

struct DrivenSession {
    stage: Stage,
    slot: Arc<Slot>,
    key: (String, usize),
    resumed: bool,
    chat: Option<Chat>,
    tools: Option<String>,
}

impl DrivenPlayer {
    pub fn install(
        host: &'static dyn DrivenHost,
        production: &Production,
        sandbox: &Sandbox,
    ) -> Result<Self, PlayError> {
        let (site, driver) = (sandbox.site(production.host, production.plugin), host.driver());
        production.staged.install(&site.root)?;
        site.data.as_ref().map_or(Ok(()), std::fs::create_dir_all)?;
        let folder = sandbox.top.join("driver");
        let interpreter = driver.interpreter(&sandbox.tools).map_err(PlayError::Host)?;
        let command = [&interpreter.program].into_iter().chain(interpreter.options).map(|word| (*word).to_owned());
        let mut files = driver.files.iter().chain([&interpreter.protocol]);
        files.try_for_each(|(name, source)| write_file(&folder.join(name), source))?;
        let path_of = |place: &ConfigPlace| config_files::path_of(place, production.host, sandbox, &site);
        let reviews = production.promises.end_of_turn == EndOfTurn::Background;
        let review_model = reviews.then(MockModel::start).transpose()?;
        let stage = Stage {
            host,
            runtime: production.promises.runtime,
            review_model: review_model.map(Arc::new),
            sandbox: sandbox.clone(),
            argv: command.chain([folder.join(driver.files[0].0).display().to_string()]).collect(),
            config_files: production.promises.config_places.iter().filter_map(path_of).collect(),
            doubts: production.doubts.clone(),
            site,
        };
        Ok(Self { stage, shared: driver.shared.then(Arc::default), slots: Mutex::default() })
    }
}

impl Player for DrivenPlayer {
    fn site(&self) -> &Site {
        &self.stage.site
    }

    fn open(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<Box<dyn Session>, PlayError> {
        let (slot, mut slots) = (self.shared.clone().unwrap_or_default(), lock(&self.slots));
        slots.push(Arc::downgrade(&slot));
        let stage = Stage { site: Site { env, ..self.stage.site.clone() }, ..self.stage.clone() };
        let (key, resumed) = ((uuid.to_owned(), slots.len()), start == Start::Resume);
        Ok(Box::new(DrivenSession { stage, slot, key, resumed, chat: None, tools: None }))
    }

    fn take_reviews(&self) -> usize {
        let requests = self.stage.review_model.as_ref().map(|model| model.take_reviews()).unwrap_or_default();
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

impl Session for DrivenSession {
    fn expect(&mut self, step: &Step) {
        (self.chat, self.tools) = (step.chat.clone(), step.tools.clone());
    }

    fn act(&mut self, action: &Action) -> Result<Observed, PlayError> {
        let mut observed = Observed { hooks: Some(Vec::new()), ..Observed::default() };
        if let Some(model) = &self.stage.review_model {
            // The driver plays the agent's model itself, so every request here is the plugin's own.
            model.expect_reviews("", reviewer::stall(&self.stage.sandbox));
        }
        let slot = self.slot.clone();
        let mut slot = lock(&slot);
        *slot = self.perform(slot.take(), action, &mut observed)?;
        if slot.is_none() && matches!(action, Action::Turn { .. }) {
            observed.prompt.get_or_insert(Delivery::Blocked("the host's process ended or stood still".to_owned()));
        }
        Ok(observed)
    }
}

impl DrivenSession {
    /// Returns the host, if it still runs.
    fn perform(
        &mut self,
        running: Option<Running>,
        action: &Action,
        observed: &mut Observed,
    ) -> Result<Option<Running>, PlayError> {
        let Some(mut running) = self.stage.up_to_date(running, observed)? else { return Ok(None) };
        let (session, mut orders) = (self.key.0.as_str(), Vec::new());
        if running.sessions.insert(self.key.clone()) {
            orders.push(Order::Open { session, resumed: std::mem::replace(&mut self.resumed, true) });
        }
        match action {
            Action::Open => orders.extend(self.tools.as_deref().map(|text| Order::Tools { text })),
            Action::Turn { prompt, tool } => {
                orders.push(Order::Turn {
                    session,
                    prompt: prompt.parts.join("\n"),
                    tool: tool.as_deref(),
                    chat: self.chat.as_ref(),
                });
            }
            Action::Lone { .. } => return Err(PlayError::Host("this host runs no command hooks".to_owned())),
        }
        for order in orders {
            if !follow(&mut running.process, &order, observed)? {
                return Ok(None);
            }
        }
        Ok(Some(running))
    }
}

impl Stage {
    fn options(&self) -> Map<String, Value> {
        let saved = std::fs::read(config_files::options_file(&self.sandbox))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let port = self.site.env.get("RSRS_RPC_PORT").filter(|_| self.runtime == RuntimeUse::Option);
        let services = [
            ("runtime_url", port.map(|port| format!("http://127.0.0.1:{port}"))),
            ("review_model_url", self.review_model.as_ref().map(|model| model.url())),
        ];
        let mut options: Map<String, Value> = saved.unwrap_or_default();
        options.extend(services.into_iter().filter_map(|(key, url)| Some((key.to_owned(), url?.into()))));
        options
    }

    fn up_to_date(&self, running: Option<Running>, observed: &mut Observed) -> Result<Option<Running>, PlayError> {
        let site = &self.site;
        let settings = (site.env.clone(), self.config_files.iter().map(|file| std::fs::read(file).ok()).collect());
        match running {
            Some(running) if running.settings == settings => return Ok(Some(running)),
            Some(mut outdated) => drop(follow(&mut outdated.process, &Order::Close, observed)?),
            None => {}
        }
        let env = site.env.clone().into_iter().chain(self.host.env(site)).collect();
        let mut process = DriverProcess::start(&Launch { argv: self.argv.clone(), cwd: site.project.clone(), env })?;
        let setup = self.host.setup(site, self.options(), &self.doubts);
        let load =
            Order::Load { root: &site.root, name: &site.plugin.name, home: &site.home, project: &site.project, setup };
        let runs = follow(&mut process, &load, observed)?;
        Ok(runs.then(|| Running { process, settings, sessions: BTreeSet::new() }))
    }
}
