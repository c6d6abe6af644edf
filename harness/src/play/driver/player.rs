//! The player that installs the plugin and its driver, and keeps a driver running for each session.
//!
//! These hosts read their settings and variables only once. When a scenario changes them, the host is restarted and the
//! session is resumed, as a user would do it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use serde_json::{Map, Value};

use super::message::Order;
use super::process::{DriverProcess, ScriptOrigin};
use super::record::run_order;
use crate::host::{DescribedHost, Driver, ImportingHost, InstalledPlugin, Launch, Unknowns};
use crate::model::{ConfigPlace, Delivery, EndOfTurn, Observed, RuntimeUse, ToolResult};
use crate::os::{lock, write_file};
use crate::play::player::HOST_LOST;
use crate::play::real::{MockModel, Piece};
use crate::play::{PlayContext, PlayError, Player, Session, config_files, fake_codex};
use crate::sandbox::Sandbox;
use crate::scenario::{Action, Start};

pub struct DriverPlayer {
    launcher: HostLauncher,
    /// The slot that all sessions use, if the host serves them all from one process.
    shared: Option<Arc<HostSlot>>,
    /// The slot of every session that has been opened.
    slots: Mutex<Vec<Weak<HostSlot>>>,
}

/// Everything that is needed to start the host.
#[derive(Clone)]
struct HostLauncher {
    host: &'static dyn ImportingHost,
    installed: InstalledPlugin,
    argv: Vec<String>,
    script: Option<ScriptOrigin>,
    config_files: Vec<PathBuf>,
    runtime: RuntimeUse,
    /// The model that answers the plugin's own requests, if the plugin reviews turns in the background.
    review_model: Option<Arc<MockModel>>,
    sandbox: Sandbox,
    unknowns: Arc<Unknowns>,
}

/// The place for one host process. It is empty while the host is not running.
type HostSlot = Mutex<Option<RunningHost>>;
/// What a host reads at its start: the environment, and the content of each config file.
type Settings = (BTreeMap<String, String>, Vec<Option<Vec<u8>>>);

struct RunningHost {
    process: DriverProcess,
    settings: Settings,
    /// The keys of the sessions that are open in this process.
    sessions: BTreeSet<(String, usize)>,
}

struct DriverSession {
    launcher: HostLauncher,
    slot: Arc<HostSlot>,
    /// The session's UUID, and a number that tells this opening of the session from others.
    key: (String, usize),
    resumed: bool,
}

impl DriverPlayer {
    pub fn install(
        host: &'static dyn ImportingHost,
        context: &PlayContext,
        sandbox: &Sandbox,
    ) -> Result<Self, PlayError> {
        let installed = InstalledPlugin::new(context.host, context.plugin, sandbox);
        let driver = host.driver();
        context.staged.install(&installed.root)?;
        if let Some(data) = &installed.data {
            std::fs::create_dir_all(data)?;
        }
        let (script, argv) = match context.host.described().and_then(DescribedHost::staged_command) {
            Some((folder, mut argv)) => {
                // The plugin runs in this process, so it gets the interpreter of the machine that is played.
                argv[0] = driver.interpreters[0].program.to_owned();
                (Some(ScriptOrigin { folder, plugin: Some(installed.root.clone()) }), argv)
            }
            None => (None, write_driver(driver, sandbox)?),
        };
        let path_of = |place: &ConfigPlace| config_files::path_of(place, context.host, sandbox, &installed);
        let reviews = context.promises.end_of_turn == EndOfTurn::Background;
        let review_model = if reviews { Some(Arc::new(MockModel::start()?)) } else { None };
        let launcher = HostLauncher {
            host,
            runtime: context.promises.runtime,
            review_model,
            sandbox: sandbox.clone(),
            argv,
            script,
            config_files: context.promises.config_places.iter().filter_map(path_of).collect(),
            unknowns: context.unknowns.clone(),
            installed,
        };
        let shared = if driver.shared { Some(Arc::default()) } else { None };
        Ok(Self { launcher, shared, slots: Mutex::default() })
    }
}

/// Writes a built-in driver into the sandbox, and returns the command that runs it.
fn write_driver(driver: &Driver, sandbox: &Sandbox) -> Result<Vec<String>, PlayError> {
    let folder = sandbox.top.join("driver");
    let interpreter = driver.interpreter(&sandbox.tools).map_err(PlayError::Host)?;
    for (name, source) in driver.files.iter().chain([&interpreter.protocol]) {
        write_file(&folder.join(name), source)?;
    }
    Ok(interpreter.command(&folder.join(driver.files[0].0)))
}

impl Player for DriverPlayer {
    fn installed(&self) -> &InstalledPlugin {
        &self.launcher.installed
    }

    fn open(&self, uuid: &str, start: Start, env: BTreeMap<String, String>) -> Result<Box<dyn Session>, PlayError> {
        let slot = self.shared.clone().unwrap_or_default();
        let mut slots = lock(&self.slots);
        slots.push(Arc::downgrade(&slot));
        let launcher = HostLauncher {
            installed: InstalledPlugin { env, ..self.launcher.installed.clone() },
            ..self.launcher.clone()
        };
        let key = (uuid.to_owned(), slots.len());
        Ok(Box::new(DriverSession { launcher, slot, key, resumed: start == Start::Resume }))
    }

    fn take_reviews(&self) -> usize {
        let requests = self.launcher.review_model.as_ref().map(|model| model.take_reviews()).unwrap_or_default();
        // A request that only continues an earlier one belongs to the same review.
        let extends = |later: &[Piece], earlier: &[Piece]| later.len() > earlier.len() && later.starts_with(earlier);
        requests.iter().filter(|request| !requests.iter().any(|other| extends(&request.pieces, &other.pieces))).count()
    }

    fn close(&self) -> Result<Option<Observed>, PlayError> {
        let mut observed = Observed::default();
        for mut running in lock(&self.slots).iter().filter_map(|slot| lock(&*slot.upgrade()?).take()) {
            run_order(&mut running.process, &Order::Close, &mut observed)?;
        }
        Ok(Some(observed))
    }
}

impl Session for DriverSession {
    fn act(&mut self, action: &Action) -> Result<Observed, PlayError> {
        let mut observed = Observed { hooks: Some(Vec::new()), ..Observed::default() };
        if let Some(model) = &self.launcher.review_model {
            // The driver plays the agent's model itself, so every request to this model comes from the plugin.
            model.expect_reviews("", fake_codex::stall(&self.launcher.sandbox));
        }
        let slot = self.slot.clone();
        let mut slot = lock(&slot);
        *slot = self.perform(slot.take(), action, &mut observed)?;
        if slot.is_none() && matches!(action, Action::Turn(_)) {
            observed.prompt.get_or_insert(Delivery::Blocked(HOST_LOST.to_owned()));
        }
        Ok(observed)
    }

    fn call_own_tool(&mut self, name: &str, arguments: &Value) -> Result<Observed, PlayError> {
        let mut observed = Observed::default();
        let mut slot = lock(&self.slot);
        let order = Order::Call { session: &self.key.0, name, arguments };
        if let Some(running) = slot.as_mut()
            && run_order(&mut running.process, &order, &mut observed)?
        {
            return Ok(observed);
        }
        *slot = None;
        observed.returned = Some(ToolResult { text: HOST_LOST.to_owned(), failed: true });
        Ok(observed)
    }
}

impl DriverSession {
    /// Performs `action`, and returns the host if it is still running.
    fn perform(
        &mut self,
        running: Option<RunningHost>,
        action: &Action,
        observed: &mut Observed,
    ) -> Result<Option<RunningHost>, PlayError> {
        let Some(mut running) = self.launcher.ensure_running(running, observed)? else { return Ok(None) };
        let session = self.key.0.as_str();
        let mut orders = Vec::new();
        if running.sessions.insert(self.key.clone()) {
            orders.push(Order::Open { session, resumed: self.resumed });
            // If the host is restarted later, the session is resumed there.
            self.resumed = true;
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
            Action::Lone { .. } | Action::LoneTool(_) | Action::UseServer(_) => return Err(PlayError::Unplayable),
        }
        for order in orders {
            if !run_order(&mut running.process, &order, observed)? {
                return Ok(None);
            }
        }
        Ok(Some(running))
    }
}

impl HostLauncher {
    /// Returns the options that the host passes to the plugin: the scenario's, and the URLs of the fake services.
    fn options(&self) -> Map<String, Value> {
        let saved = std::fs::read(config_files::options_file(&self.sandbox)).unwrap_or_default();
        let mut options: Map<String, Value> = serde_json::from_slice(&saved).unwrap_or_default();
        if self.runtime == RuntimeUse::Option
            && let Some(port) = self.installed.env.get("RSRS_RPC_PORT")
        {
            options.insert("runtime_url".to_owned(), format!("http://127.0.0.1:{port}").into());
        }
        if let Some(model) = &self.review_model {
            options.insert("review_model_url".to_owned(), model.url().into());
        }
        options
    }

    /// Returns a host that runs with the current settings, and starts or restarts one if necessary.
    ///
    /// Returns `None` if the host ends while it loads the plugin.
    fn ensure_running(
        &self,
        running: Option<RunningHost>,
        observed: &mut Observed,
    ) -> Result<Option<RunningHost>, PlayError> {
        let installed = &self.installed;
        let settings = (installed.env.clone(), self.config_files.iter().map(|file| std::fs::read(file).ok()).collect());
        if let Some(mut running) = running {
            if running.settings == settings {
                return Ok(Some(running));
            }
            run_order(&mut running.process, &Order::Close, observed)?;
        }
        let env = installed.env.clone().into_iter().chain(self.host.env(installed)).collect();
        let launch = Launch { argv: self.argv.clone(), cwd: installed.project.clone(), env };
        let mut process = DriverProcess::start(&launch, self.unknowns.clone())?;
        process.script.clone_from(&self.script);
        let setup = self.host.setup(installed, self.options(), &self.unknowns);
        let load = Order::Load {
            root: &installed.root,
            name: &installed.plugin.name,
            home: &installed.home,
            project: &installed.project,
            setup,
        };
        if !run_order(&mut process, &load, observed)? {
            return Ok(None);
        }
        Ok(Some(RunningHost { process, settings, sessions: BTreeSet::new() }))
    }
}
