//! What the scenarios of a run share: the scratch folder, the programs on PATH, and how far they can be isolated.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use fake_rsrs::RUNTIME_PORT;

use super::worker::{self, Job, Work};
use crate::engine::{EngineKind, openviking};
use crate::plugin::{Promises, RuntimeUse};
use crate::sandbox::{RealEngines, Tools, remove_tree};
use crate::scenario::Scenario;

pub struct Workplace {
    folder: PathBuf,
    pub tools: Tools,
    pub real_engines: RealEngines,
    /// Why scenarios get no namespaces of their own here.
    pub unisolated: Option<String>,
    folders_made: AtomicU32,
    /// Sandboxes inside it are to outlive the run.
    pub kept: std::sync::atomic::AtomicBool,
}

impl Workplace {
    pub fn create() -> io::Result<Self> {
        let scratch = tempfile::Builder::new().prefix("respire-conform-").tempdir()?;
        let folder = scratch.path().canonicalize()?;
        let tools = Tools::gather(&folder.join("tools"))?;
        let real_engines = RealEngines::find(&tools.folder);
        let unisolated = worker::try_isolation(&folder.join("probe"), &real_engines)?;
        drop(scratch.keep());
        Ok(Self { folder, tools, real_engines, unisolated, folders_made: AtomicU32::new(0), kept: false.into() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A path in the scratch folder that nothing else uses.
    pub fn fresh_path(&self, kind: &str) -> PathBuf {
        self.folder.join(format!("{kind}-{}", self.folders_made.fetch_add(1, Ordering::Relaxed)))
    }

    /// A job in a sandbox of its own.
    pub(super) fn job(&self, work: Work) -> Job {
        let isolation = self.unisolated.is_none().then(|| self.real_engines.clone());
        Job { sandbox: self.fresh_path("sandbox"), isolation, work }
    }

    /// Why a plugin that calls its engine over HTTP could reach the author's own here.
    pub fn danger_over_http(&self, promises: &Promises) -> Option<String> {
        let why = self.unisolated.as_ref()?;
        let is_openviking = promises.engine == EngineKind::Openviking;
        let port = if is_openviking { openviking::PORT } else { RUNTIME_PORT };
        // `localhost` may mean either address.
        let on_ipv6 = || {
            TcpListener::bind((Ipv6Addr::LOCALHOST, port)).is_err_and(|cause| cause.kind() == io::ErrorKind::AddrInUse)
        };
        let danger = match promises.runtime {
            RuntimeUse::Never if !is_openviking => return None,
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

    /// Why playing `scenario` here could reach the author's real memories.
    pub fn danger_of(&self, scenario: &Scenario) -> Option<String> {
        let (why, engine) =
            (self.unisolated.as_ref()?, self.real_engines.probed.first().filter(|_| scenario.takes_engine_off_path())?);
        Some(format!(
            "not played: the plugin could find the real engine at {}, which cannot be hidden here ({why}). \
             Move that file aside, allow unprivileged user namespaces, or run in a container without it",
            engine.display()
        ))
    }
}

impl Drop for Workplace {
    fn drop(&mut self) {
        if !self.kept.load(Ordering::Relaxed)
            && let Err(cause) = remove_tree(&self.folder)
        {
            eprintln!("warning: cannot remove {}: {cause}", self.folder.display());
        }
    }
}
