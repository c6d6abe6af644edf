//! The description of each engine, which is available without starting the engine.

use std::path::Path;

use fake_rsrs::RUNTIME_PORT;

use super::openviking::{self, OpenViking};
use super::{Engine, EngineError, EngineSetup, Rsrs};
use crate::model::{EngineKind, Promises, RuntimeUse};
use crate::plugin::own_code;
use crate::sandbox::Sandbox;

type Start = fn(&EngineSetup, &Sandbox) -> Result<Box<dyn Engine>, EngineError>;

/// The description of one engine.
pub struct EngineProfile {
    pub kind: EngineKind,
    pub name: &'static str,
    /// The names of the engine's programs. No sandbox may reach a real one.
    pub programs: &'static [&'static str],
    /// Variables that every plugin gets, so that a real engine does no harm if it is run after all.
    pub protective_variables: &'static [(&'static str, &'static str)],
    /// The port that the real engine listens on.
    pub port: u16,
    /// Whether a plugin with these promises may call the engine over HTTP.
    pub is_called_over_http: fn(&Promises) -> bool,
    /// The default promises on a host that defines none for this engine. `None` means that such a host cannot judge the
    /// plugin.
    pub promises_on_any_host: Option<fn() -> Promises>,
    /// Whether the source code of a script uses this engine.
    is_addressed_by: fn(&str) -> bool,
    /// Starts the fake of this engine.
    pub start: Start,
}

/// All engines. If a plugin's code uses several, the first one in this list is chosen.
pub const PROFILES: [&EngineProfile; 2] = [&RSRS, &OPENVIKING];
/// The word that is in the name of every package that installs an engine's program.
pub const PACKAGE_WORD: &str = "rsrs";

const RSRS: EngineProfile = EngineProfile {
    kind: EngineKind::Rsrs,
    name: "Respire",
    programs: &["rsrs", "respire", "rsrs-runtime"],
    // With these variables, a real `rsrs` neither finds nor starts a Runtime.
    protective_variables: &[("RSRS_RPC_PORT", "9"), ("RSRS_NO_AUTOSTART", "1")],
    port: RUNTIME_PORT,
    is_called_over_http: |promises| promises.runtime != RuntimeUse::Never,
    promises_on_any_host: None,
    is_addressed_by: |code| code.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == "rsrs"),
    start: start_rsrs,
};

const OPENVIKING: EngineProfile = EngineProfile {
    kind: EngineKind::Openviking,
    name: "OpenViking",
    programs: &[],
    protective_variables: &[],
    port: openviking::PORT,
    is_called_over_http: |_| true,
    promises_on_any_host: Some(Promises::openviking),
    // The patterns are OpenViking's variables, its URI scheme and its search routes.
    is_addressed_by: |code| {
        ["OPENVIKING_", "viking://", "/api/v1/search/"].iter().any(|pattern| code.contains(pattern))
    },
    start: start_openviking,
};

/// Returns the profile of the engine `kind`.
pub fn profile(kind: EngineKind) -> &'static EngineProfile {
    match kind {
        EngineKind::Rsrs => &RSRS,
        EngineKind::Openviking => &OPENVIKING,
    }
}

/// Returns the engine that the plugin's own scripts use. The default is `rsrs`.
pub fn detect(folder: &Path) -> EngineKind {
    for profile in PROFILES {
        if own_code(folder).any(|code| (profile.is_addressed_by)(&code)) {
            return profile.kind;
        }
    }
    EngineKind::default()
}

/// Returns the program names of all engines.
pub fn programs() -> Vec<&'static str> {
    PROFILES.iter().flat_map(|profile| profile.programs).copied().collect()
}

fn start_rsrs(setup: &EngineSetup, sandbox: &Sandbox) -> Result<Box<dyn Engine>, EngineError> {
    let mut engine = Rsrs::start(sandbox, setup)?;
    if (RSRS.is_called_over_http)(setup.promises) {
        engine.listen(setup.private_network)?;
    }
    Ok(Box::new(engine))
}

fn start_openviking(setup: &EngineSetup, sandbox: &Sandbox) -> Result<Box<dyn Engine>, EngineError> {
    Ok(Box::new(OpenViking::start(sandbox, setup.scenario, setup.seed, setup.private_network)?))
}
