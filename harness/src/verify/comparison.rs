//! The comparison of the real host with the emulation.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::explore::Input;
use super::probe::{UUID, host_env, load, play, write_plugin};
use super::{Case, Emulated, TurnResult, emulate, sandbox_in};
use crate::host::{Assume, Host, Unknowns};
use crate::model::Event;
use crate::play::real::LivePlayer;
use crate::play::real::live_host;
use crate::play::{PlayError, Player};
use crate::sandbox::Sandbox;
use crate::scenario::Start;

/// The results of one case in the real host and in the emulation.
#[derive(Debug, Serialize, Deserialize)]
pub struct Comparison {
    pub real: Vec<TurnResult>,
    /// The result in the worst case. The best case follows if the emulation met unknown behaviour.
    pub emulated: Vec<Emulated>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    Agrees,
    /// The emulation does not know the behaviour, and the real host matches this assumption.
    Settles(Assume),
    Differs,
}

impl Comparison {
    pub fn agreement(&self) -> Agreement {
        match self.emulated.iter().map(|emulated| emulated.turns == self.real).collect::<Vec<_>>()[..] {
            [true] | [true, true] => Agreement::Agrees,
            [true, false] => Agreement::Settles(Assume::Worst),
            [false, true] => Agreement::Settles(Assume::Best),
            _ => Agreement::Differs,
        }
    }
}

/// The cases that a worker is asked to compare.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The built-in cases that have these names.
    Named(Vec<String>),
    Generated(Vec<Input>),
    /// One plugin, which is only loaded.
    Loader(super::Files),
}

/// Compares the cases of a [`Request`]. A worker calls this, and sends the result back as JSON.
pub fn answer(
    host: &'static dyn Host,
    program: &Path,
    request: &serde_json::Value,
    folders: (&Path, &Path),
) -> Result<serde_json::Value, PlayError> {
    let cases = match Request::deserialize(request).map_err(std::io::Error::from)? {
        Request::Named(names) => {
            let mut cases = live_host(host).map(super::cases).unwrap_or_default();
            cases.retain(|case| names.contains(&case.name));
            cases
        }
        Request::Loader(files) => {
            let sandbox = sandbox_in(folders.0, "real", folders.1)?;
            return Ok(serde_json::json!(super::loader::compare_loaders(host, program, &files, &sandbox)?));
        }
        Request::Generated(inputs) => inputs.iter().map(Input::case).collect(),
    };
    Ok(serde_json::json!(try_cases(host, program, &cases, folders)?))
}

/// Compares `cases`, which must have the same plugin. They share one process of the real host. Sandboxes are created
/// under `top`.
pub fn try_cases(
    host: &'static dyn Host,
    program: &Path,
    cases: &[Case],
    (top, tools): (&Path, &Path),
) -> Result<Vec<Comparison>, PlayError> {
    let real = in_real_host(host, program, cases, &sandbox_in(top, "real", tools)?)?;
    let mut comparisons = Vec::new();
    for (index, (case, real)) in cases.iter().zip(real).enumerate() {
        comparisons.push(compare_with(real, host, case, index, (top, tools))?);
    }
    Ok(comparisons)
}

/// Plays `case` in the emulation, and puts the results beside the `real` one. `index` keeps its sandboxes apart from
/// those of other cases under `top`.
pub fn compare_with(
    real: Vec<TurnResult>,
    host: &'static dyn Host,
    case: &Case,
    index: usize,
    (top, tools): (&Path, &Path),
) -> Result<Comparison, PlayError> {
    let mut emulated = Vec::new();
    for assumption in [Assume::Worst, Assume::Best] {
        let sandbox = sandbox_in(top, &format!("{assumption:?}-{index}"), tools)?;
        let result = emulate(host, case, assumption, &sandbox)?;
        let is_certain = result.unknowns.is_empty();
        emulated.push(result);
        if is_certain {
            break;
        }
    }
    Ok(Comparison { real, emulated })
}

fn in_real_host(
    host: &'static dyn Host,
    program: &Path,
    cases: &[Case],
    sandbox: &Sandbox,
) -> Result<Vec<Vec<TurnResult>>, PlayError> {
    let Some(first) = cases.first() else { return Ok(Vec::new()) };
    let folder = write_plugin(host, first, sandbox)?;
    let plugin = load(host, &folder, &Unknowns::new(Assume::Best));
    let player = match LivePlayer::install(host, program, &plugin, &folder, sandbox) {
        Err(PlayError::Refused(_)) if first.plugin.is_some() => {
            return Ok(vec![vec![TurnResult::default()]]);
        }
        installed => installed?,
    };
    let mut session = player.start(UUID, Start::Startup, host_env(player.installed()))?;
    // If a session is slow to open, the hook results of one event share one session, except for SessionStart.
    let is_slow_to_open = live_host(host).is_some_and(|live| live.one_session_a_process());
    let mut previous_event = None;
    let mut results = Vec::new();
    for case in cases {
        let shared_event = match case.cell {
            Some((event @ (Event::Prompt | Event::Tool | Event::Stop), _)) if is_slow_to_open => Some(event),
            _ => None,
        };
        if shared_event.is_none() || shared_event != previous_event {
            session.renew();
        }
        previous_event = shared_event;
        let turns = play(case, &player, &mut session);
        results.push(turns.map_err(|cause| PlayError::Host(format!("{}: {cause}", case.name)))?);
    }
    Ok(results)
}
