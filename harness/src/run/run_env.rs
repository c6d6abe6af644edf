//! What the scenarios of a run share: the scratch folder, the programs on PATH, and how far they can be isolated.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use super::RunError;
use crate::engine::RealEngines;
use crate::model::{Promises, RuntimeUse};
use crate::os::{Boundary, Confinement};
use crate::sandbox::{Scratch, Tools};
use crate::scenario::Scenario;
use crate::worker::{self, Job, MachineFault, Work, machine};
use crate::{engine, host};

pub struct RunEnv {
    pub scratch: Scratch,
    pub tools: Tools,
    pub real_engines: RealEngines,
    /// Why scenarios get no namespaces of their own here.
    pub unisolated: Option<String>,
    /// The flag that ends the work of this run.
    pub interrupted: Arc<AtomicBool>,
    confinement: Confinement,
    boundary: Boundary,
    folders_made: AtomicU32,
}

impl RunEnv {
    /// Sets up a run. `agents` are programs to keep off PATH, beside those of the built-in hosts.
    pub fn create(agents: &[&str], interrupted: Arc<AtomicBool>) -> Result<Self, RunError> {
        machine::check_processes()?;
        let unusable = |cause: io::Error| {
            let problem = format!("cannot be used: {cause}");
            let other = MachineFault::TemporaryFolder { folder: std::env::temp_dir(), problem };
            MachineFault::behind(&cause.to_string(), &std::env::temp_dir().join("scratch")).unwrap_or(other)
        };
        let scratch = Scratch::create().map_err(unusable)?;
        let folder = scratch.folder();
        machine::check_scratch(folder)?;
        // A plugin's background review would start an agent for real.
        let hidden = [&engine::programs()[..], &host::agent_programs(), agents].concat();
        let tools = Tools::gather(&folder.join("tools"), &hidden, engine::PACKAGE_WORD).map_err(unusable)?;
        let real_engines = RealEngines::find(&tools.folder);
        let boundary_for = |confinement| Boundary::new(folder, real_engines.paths(confinement));
        let mut confinement = Confinement::None;
        let mut reasons = Vec::new();
        for candidate in [Confinement::Namespaces, Confinement::Landlock] {
            match worker::try_confinement(candidate, boundary_for(candidate))? {
                Some(why) => reasons.push(why),
                None => {
                    confinement = candidate;
                    break;
                }
            }
        }
        let boundary = boundary_for(confinement);
        let unisolated = if reasons.is_empty() { None } else { Some(reasons.join("; ")) };
        Ok(Self {
            scratch,
            tools,
            real_engines,
            unisolated,
            interrupted,
            confinement,
            boundary,
            folders_made: AtomicU32::new(0),
        })
    }

    pub fn folder(&self) -> &Path {
        self.scratch.folder()
    }

    /// Hides the author's folders from the sandboxes. Interpreters, `hosts` and this program stay visible.
    pub fn hide(&mut self, folders: &[PathBuf], hosts: &[PathBuf]) {
        let mut needed = [&self.tools.sources, hosts].concat();
        needed.extend(std::env::current_exe());
        for folder in folders {
            self.boundary.hide_folder(folder, &needed);
        }
    }

    /// Fails if there is a real engine and nothing here can keep a plugin away from it.
    pub fn require_confinement(&self) -> Result<(), RunError> {
        match self.real_engines.all.first() {
            Some(engine) if self.confinement == Confinement::None => {
                Err(RunError::Unconfined { engine: engine.clone(), why: self.unisolated.clone().unwrap_or_default() })
            }
            _ => Ok(()),
        }
    }

    /// A path in the scratch folder that nothing else uses.
    pub fn fresh_path(&self, kind: &str) -> PathBuf {
        self.folder().join(format!("{kind}-{}", self.folders_made.fetch_add(1, Ordering::Relaxed)))
    }

    /// A job in a sandbox of its own.
    pub(super) fn job(&self, work: Work) -> Job {
        Job {
            sandbox: self.fresh_path("sandbox"),
            confinement: self.confinement,
            boundary: self.boundary.clone(),
            work,
        }
    }

    /// Returns a reason if a plugin that calls its engine over HTTP could reach the real engine here.
    pub fn danger_over_http(&self, promises: &Promises) -> Option<String> {
        let why = self.unisolated.as_ref()?;
        let profile = engine::profile(promises.engine);
        if !(profile.is_called_over_http)(promises) {
            return None;
        }
        let port = profile.port;
        // `localhost` may mean either address.
        let on_ipv6 = || {
            TcpListener::bind((Ipv6Addr::LOCALHOST, port)).is_err_and(|cause| cause.kind() == io::ErrorKind::AddrInUse)
        };
        let danger = match promises.runtime {
            RuntimeUse::DefaultPort => "the plugin cannot be pointed at another port than",
            // A plugin may break its promise, and fall back on the usual port.
            _ if TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() && !on_ipv6() => return None,
            _ => "the plugin could reach the program that listens on port",
        };
        Some(format!(
            "not played: {danger} {port}, and there is no private network here ({why}). \
             Allow unprivileged user namespaces, or run in a container"
        ))
    }

    /// Returns a reason if `scenario` needs a machine without an engine, and the real one cannot be hidden here.
    pub fn danger_of(&self, scenario: &Scenario) -> Option<String> {
        if !scenario.takes_engine_off_path() {
            return None;
        }
        let why = self.unisolated.as_ref()?;
        let engine = self.real_engines.probed.first()?;
        Some(format!(
            "not played: the plugin could find the real engine at {}, which cannot be hidden here ({why}). \
             Move that file aside, allow unprivileged user namespaces, or run in a container without it",
            engine.display()
        ))
    }
}
