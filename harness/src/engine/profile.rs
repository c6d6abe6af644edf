//! What the harness knows of each engine without starting it.

use std::path::Path;

use fake_rsrs::RUNTIME_PORT;

use super::openviking::{self, OpenViking};
use super::{Engine, EngineError, EngineSetup, Rsrs};
use crate::model::{EngineKind, Promises, RuntimeUse};
use crate::plugin::own_code;
use crate::sandbox::Sandbox;

type Start = fn(&EngineSetup, &Sandbox) -> Result<Box<dyn Engine>, EngineError>;

/// The facts of one engine.
pub struct EngineProfile {
    pub kind: EngineKind,
    pub name: &'static str,
    /// The names of its programs. No sandbox may reach a real one.
    pub programs: &'static [&'static str],
    /// Variables that every plugin gets, so that a real engine does no harm if it is run after all.
    pub protective_variables: &'static [(&'static str, &'static str)],
    /// The port that the real engine listens on.
    pub port: u16,
    /// Whether a plugin with these promises may call the engine over HTTP.
    pub is_called_over_http: fn(&Promises) -> bool,
    /// The default promises on a host that has none of its own for this engine. `None` if such a host cannot judge it.
    pub promises_on_any_host: Option<fn() -> Promises>,
    /// Whether a script's text addresses this engine.
    is_addressed_by: fn(&str) -> bool,
    /// Starts the fake of this engine.
    pub start: Start,
}

/// Every engine. A plugin whose code addresses several is taken to be for the first.
pub const PROFILES: [&EngineProfile; 2] = [&RSRS, &OPENVIKING];
/// The word that is in the name of every package that installs an engine's program.
pub const PACKAGE_WORD: &str = "rsrs";

const RSRS: EngineProfile = EngineProfile {
    kind: EngineKind::Rsrs,
    name: "Respire",
    programs: &["rsrs", "respire", "rsrs-runtime"],
    // With these, a real `rsrs` finds no Runtime and starts none.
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
    // These are its variables, its URI scheme and its search routes.
    is_addressed_by: |code| ["OPENVIKING_", "viking://", "/api/v1/search/"].iter().any(|sign| code.contains(sign)),
    start: start_openviking,
};

/// The profile of the engine `kind`.
pub fn profile(kind: EngineKind) -> &'static EngineProfile {
    match kind {
        EngineKind::Rsrs => &RSRS,
        EngineKind::Openviking => &OPENVIKING,
    }
}

/// The engine that the plugin's own scripts address. It is `rsrs` if they address none.
pub fn detect(folder: &Path) -> EngineKind {
    for profile in PROFILES {
        if own_code(folder).any(|code| (profile.is_addressed_by)(&code)) {
            return profile.kind;
        }
    }
    EngineKind::default()
}

/// The names of all engines' programs.
pub fn programs() -> Vec<&'static str> {
    PROFILES.iter().flat_map(|profile| profile.programs).copied().collect()
}

fn start_rsrs(setup: &EngineSetup, sandbox: &Sandbox) -> Result<Box<dyn Engine>, EngineError> {
    let mut engine = Rsrs::start(sandbox, setup.scenario, setup.seed)?;
    if (RSRS.is_called_over_http)(setup.promises) {
        engine.listen(setup.private_network)?;
    }
    Ok(Box::new(engine))
}

fn start_openviking(setup: &EngineSetup, sandbox: &Sandbox) -> Result<Box<dyn Engine>, EngineError> {
    Ok(Box::new(OpenViking::start(sandbox, setup.scenario, setup.seed, setup.private_network)?))
}
